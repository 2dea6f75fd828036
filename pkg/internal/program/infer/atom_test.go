package infer

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
)

// Atoms are copied and compared in every step of inference, so their size shows in the time of a scan.
func TestAtomStaysSmall(t *testing.T) {
	assert.LessOrEqual(t, int(unsafe.Sizeof(atom{})), 20)
}
