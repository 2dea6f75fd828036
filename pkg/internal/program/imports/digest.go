package imports

import (
	"math/bits"

	"github.com/zeebo/xxh3"
)

// digest is a running hash that is the same in every process, which hash/maphash is not.
// Each list is preceded by its length, so that no two sequences run together.
type digest uint64

// goldenRatio is an odd multiplier whose bits are well spread.
const goldenRatio = 0x9e3779b97f4a7c15

func newDigest() digest { return goldenRatio }

func (d *digest) number(n uint64) {
	high, low := bits.Mul64(uint64(*d)^n, goldenRatio)
	*d = digest(high ^ low + 1)
}

func (d *digest) flags(flags ...bool) {
	var set uint64
	for _, flag := range flags {
		set = set<<1 | uint64(count(flag))
	}
	d.number(set)
}

func (d *digest) text(text string) { d.number(xxh3.HashString(text)) }

func (d *digest) texts(texts ...string) {
	d.number(uint64(len(texts)))
	for _, text := range texts {
		d.text(text)
	}
}
