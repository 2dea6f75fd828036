package index

import "sync"

// series is a kind of thing that the index numbers densely, so that adding or removing one moves the others.
type series uint8

const (
	unnumbered series = iota
	moduleSeries
	importerSeries // the records of Importers
	fileSeries
	groupSeries
	listSeries // of namesakes
	seriesCount
)

// Gone is the number of something that does not exist on the other side of a change.
const Gone = -1

// numbering maps the current numbers of a series to the stored ones, and back. An item in the index file keeps the number
// that it has there, and an item added later gets the next free one. Stored numbers are never reused.
type numbering struct {
	runs  []run // the stored numbers, in current order
	count int   // of current numbers
	limit int   // the next free stored number

	expanded            sync.Once
	toStored, toCurrent []int32
}

type run struct{ first, length int }

func unmoved(count int) *numbering {
	return &numbering{runs: []run{{0, count}}, count: count, limit: count}
}

// isUnmoved reports whether each stored number is the current one.
func (n *numbering) isUnmoved() bool { return n.count == n.limit && len(n.runs) <= 1 }

// then returns the numbering after a change. was has, for each new number, the one before the change, or Gone.
func (n *numbering) then(was []int32) *numbering {
	next := &numbering{count: len(was), limit: n.limit}
	for _, before := range was {
		stored := next.limit
		if before == Gone {
			next.limit++
		} else {
			stored = n.stored(int(before))
		}
		if last := len(next.runs) - 1; last >= 0 && next.runs[last].first+next.runs[last].length == stored {
			next.runs[last].length++
		} else {
			next.runs = append(next.runs, run{stored, 1})
		}
	}
	return next
}

func (n *numbering) expand() {
	n.toStored, n.toCurrent = make([]int32, 0, n.count), make([]int32, n.limit)
	for i := range n.toCurrent {
		n.toCurrent[i] = Gone
	}
	for _, r := range n.runs {
		for stored := r.first; stored < r.first+r.length; stored++ {
			n.toCurrent[stored], n.toStored = int32(len(n.toStored)), append(n.toStored, int32(stored))
		}
	}
}

func (n *numbering) stored(current int) int {
	if current < 0 || current >= n.count {
		corrupt("there is no record %d", current)
	}
	if n.isUnmoved() {
		return current
	}
	n.expanded.Do(n.expand)
	return int(n.toStored[current])
}

// current returns Gone for what has been removed.
func (n *numbering) current(stored int) int {
	if stored < 0 || stored >= n.limit {
		corrupt("a record refers to number %d, which does not exist", stored)
	}
	if n.isUnmoved() {
		return stored
	}
	n.expanded.Do(n.expand)
	return int(n.toCurrent[stored])
}

func (p *packer) numbering(n *numbering) {
	p.number(n.limit)
	packList(p, n.runs, func(r run) {
		p.number(r.first)
		p.number(r.length)
	})
}

func (u *unpacker) numbering() *numbering {
	const most = 1 << 26 // so that a forged file cannot take all memory
	n := &numbering{limit: u.number()}
	n.runs = unpackList(u, func() run { return run{u.number(), u.number()} })
	for _, r := range n.runs {
		if n.count += r.length; r.first+r.length > n.limit || n.count > n.limit || n.limit > most {
			corrupt("a numbering is damaged")
		}
	}
	return n
}
