package index

import (
	"errors"
	"fmt"
	"runtime"
)

// ErrUnusable is the error for an index that is damaged or of another version, and must be rebuilt.
var ErrUnusable = errors.New("the index is unusable")

type corruption struct{ error }

func corrupt(format string, args ...any) {
	panic(corruption{fmt.Errorf("%w: %s", ErrUnusable, fmt.Sprintf(format, args...))})
}

// Recover must be deferred around any use of a Reader, which panics on damage
// so that queries need not check each read. It turns that panic into ErrUnusable.
func Recover(err *error) {
	if r := recover(); r != nil {
		damage, ok := r.(corruption)
		if !ok {
			panic(r)
		}
		*err = damage.error
	}
}

// RecoverInconsistent turns a runtime panic into ErrUnusable if the index was not written here. The records of such an
// index can have valid checksums and still contradict one another. Defer it after Recover.
func RecoverInconsistent(isFromElsewhere func() bool) {
	if !isFromElsewhere() {
		return
	}
	switch r := recover().(type) {
	case nil:
	case runtime.Error:
		corrupt("its records do not fit together: %v", r)
	default:
		panic(r)
	}
}
