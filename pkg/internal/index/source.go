package index

import "slices"

// source finds the records of one section, in the index or in its delta.
type source struct {
	section string
	base    *document
	delta   *delta
	patch   *patch // nil if the delta leaves the section alone
	rule    rule
	// These are set by load.
	block   *block
	patched [][]byte
}

func (r *Reader) sourceOf(section string) source {
	s := source{section: section, base: r.base, delta: r.delta}
	if r.delta != nil {
		s.patch, s.rule = r.delta.patches[section], rules[section]
	}
	return s
}

func (s *source) isReplaced() bool { return s.patch != nil && s.rule.rows == unnumbered }

// load reads all records at once.
func (s *source) load() {
	if !s.isReplaced() {
		s.block = s.base.block(s.section)
	}
	if s.patch != nil {
		s.patched = s.patch.all(s.delta.file, s.section)
	}
}

func (s *source) count() int {
	switch {
	case s.rule.rows != unnumbered:
		return s.delta.numberings[s.rule.rows].count
	case s.patch != nil:
		return len(s.patch.rows)
	case s.block != nil:
		return s.block.len()
	}
	return s.base.count(s.section)
}

// rowAt returns the number under which the record at a position is stored.
func (s *source) rowAt(position int) int {
	if s.rule.rows == unnumbered {
		return position
	}
	return s.delta.numberings[s.rule.rows].stored(position)
}

// text returns a record as it is stored.
func (s *source) text(row int) []byte {
	if s.patch != nil {
		at, isPatched := slices.BinarySearch(s.patch.rows, row)
		switch {
		case isPatched && s.patched != nil:
			return s.patched[at]
		case isPatched && s.patch.records != nil:
			return s.patch.records[at]
		case isPatched:
			return s.delta.file.record(s.section, at)
		case s.isReplaced():
			corrupt("the section %s has no record %d", s.section, row)
		}
	}
	if s.block != nil {
		return s.block.record(row)
	}
	return s.base.record(s.section, row)
}

// needsRenumbering reports whether a record may hold a number that is no longer the current one.
func (s *source) needsRenumbering() bool { return s.delta != nil && s.rule.refersTo&s.delta.moved != 0 }

func recordIn[T any](s *source, position int) T {
	record := decode[T](s.text(s.rowAt(position)))
	if s.needsRenumbering() {
		return renumbered(s.rule, renumberer{delta: s.delta}, position, record)
	}
	return record
}
