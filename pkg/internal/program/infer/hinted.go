package infer

import "slices"

// hints holds what parameters and fields are given, as far as any job has asked.
type hints struct {
	positions flatMap[optional[int32]] // by key
	cells     []hintCell
	// differing holds the keys that have other contributions than in the earlier run.
	differing map[key]bool
}

type hintCell struct {
	key   key
	value value
	reads dependency // a bundle of its own, which updateHints can mark
}

// hinted returns the hints of the rounds so far.
func (r *resolver) hinted(k key) value {
	if !r.isTracking {
		return empty
	}
	h := &r.hints
	position := h.positions.at(uint64(k))
	if !position.isSet() {
		*position, h.cells = some(int32(len(h.cells))), append(h.cells, hintCell{k, r.currentHint(k), r.newBundle(k.recorded())})
	}
	cell := h.cells[position.get()]
	r.depend(cell.reads)
	return cell.value
}

// currentHint returns the value under a key, and records no read.
func (r *resolver) currentHint(k key) value { return r.valueOfAtoms(r.atomsIn(r.payloadsUnder(k))) }

// updateHints takes in the round that has just ended. Only what has read a hint that it changed is then computed again.
func (r *resolver) updateHints() {
	var changed []dependency
	for i := range r.hints.cells {
		cell := &r.hints.cells[i]
		if now := r.currentHint(cell.key); now != cell.value {
			changed = append(changed, cell.reads)
			cell.value, cell.reads = now, r.newBundle(cell.key.recorded())
		}
	}
	r.outdate(changed)
}

// changedHints returns the keys whose values differ from those of the earlier run, after the same round. A parameter that is
// given many things has a widened value, which one more or less seldom changes.
func (r *resolver) changedHints(round stage, differing []key) keySet {
	for _, k := range differing {
		put(&r.hints.differing, k, true)
	}
	changed := keySet{}
	for k := range r.hints.differing {
		var before []payloadID
		for entry := range r.earlier.contributionsTo(k) {
			if entry.stage <= round {
				before = append(before, r.storedPayload(entry))
			}
		}
		now := r.currentHint(k)
		isEdited := func(payload payloadID) bool {
			id := r.atomIn(payload)
			return r.atomPayload(id) != payload && (id == unknownAtom || r.atoms[id].kind == instanceKind || slices.Contains(r.atomsOf(now), id))
		}
		if slices.ContainsFunc(before, isEdited) || r.valueOfAtoms(r.atomsIn(slices.Values(before))) != now {
			changed[k.dependency()] = true
		}
	}
	return changed
}
