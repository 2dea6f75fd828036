package sample

// func commented() {}
const text = "func quoted() {}"

type Stack[T any] struct{ items []T }

type Sizer interface {
	Size() int
}

func (s *Stack[T]) Push(
	item T, // the new top
) {
	type local = int
	helper()
}

func helper() {}
