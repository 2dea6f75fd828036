package infer

import "testing"

// KeyKinds is one more than the number of the last kind of key.
const KeyKinds = int(keyKinds)

// LeaveOut forgets the reads of one kind of key until the test ends.
func LeaveOut(t testing.TB, kind int) {
	tuning.unrecorded = keyKind(kind)
	t.Cleanup(func() { tuning.unrecorded = 0 })
}

// Shuffle changes the order of the modules and shares them between two workers, until undo is called.
func Shuffle(shuffle func(count int, swap func(i, j int))) (undo func()) {
	before := tuning
	tuning.shuffle, tuning.isWorthSharing = shuffle, func(int, int) bool { return true }
	return func() { tuning = before }
}
