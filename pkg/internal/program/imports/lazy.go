package imports

import "sync"

// lazy is a value that is computed when it is first needed, on any goroutine. Unlike sync.OnceValue, it costs no allocation until then.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}
