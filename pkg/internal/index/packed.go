package index

import "encoding/binary"

// packer appends variable-length numbers. Long or numerous records are packed this way, and stored in base64.
type packer []byte

func (p *packer) number(n int) { *p = binary.AppendUvarint(*p, uint64(n)) }

func (p *packer) signed(n int) { *p = binary.AppendVarint(*p, int64(n)) }

func (p *packer) text(s string) {
	p.number(len(s))
	*p = append(*p, s...)
}

func packList[T any](p *packer, items []T, item func(T)) {
	p.number(len(items))
	for _, each := range items {
		item(each)
	}
}

// ascending packs sorted numbers, each as its difference from the one before.
func (p *packer) ascending(numbers []int) {
	last := 0
	packList(p, numbers, func(number int) {
		p.number(number - last)
		last = number
	})
}

type unpacker []byte

func (u *unpacker) number() int {
	if len(*u) > 0 && (*u)[0] < 0x80 {
		n := (*u)[0]
		*u = (*u)[1:]
		return int(n)
	}
	n, size := binary.Uvarint(*u)
	if size <= 0 || n > 1<<48 {
		corrupt("a packed record is cut short")
	}
	*u = (*u)[size:]
	return int(n)
}

func (u *unpacker) signed() int {
	n := u.number()
	return n>>1 ^ -(n & 1)
}

// length reads a count of items. Each item takes at least a byte, so a count above the remaining bytes means damage.
func (u *unpacker) length() int {
	n := u.number()
	if n > len(*u) {
		corrupt("a packed record is cut short")
	}
	return n
}

func (u *unpacker) bytes() []byte {
	size := u.length()
	data := (*u)[:size]
	*u = (*u)[size:]
	return data
}

func (u *unpacker) text() string { return string(u.bytes()) }

func (u *unpacker) ascending() []int {
	last := 0
	return unpackList(u, func() int {
		last += u.number()
		return last
	})
}

func unpackList[T any](u *unpacker, item func() T) []T { return unpackInto(u, nil, item) }

// unpackInto reuses buffer if that is large enough.
func unpackInto[T any](u *unpacker, buffer []T, item func() T) []T {
	count := u.length()
	if count > cap(buffer) {
		buffer = make([]T, count)
	}
	items := buffer[:count]
	for i := range items {
		items[i] = item()
	}
	return items
}
