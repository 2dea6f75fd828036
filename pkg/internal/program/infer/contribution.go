package infer

import (
	"iter"
	"slices"

	"codemap/pkg/internal/base/lists"
)

// A contribution is something that one job tells others, as a call tells a parameter what it is given. A key holds the set of
// what all jobs have contributed to it in earlier stages. The contributions of a job that does not run come from the stored state.

// contributions holds those of this run.
type contributions struct {
	first    flatMap[optional[int32]] // by key: a position in entries
	entries  []contribution
	payloads table[string] // see payload.go
	// made keeps a module from making a contribution twice.
	made flatMap[bool]

	atomPayloads   []optional[payloadID] // by atom
	copiedPayloads []optional[payloadID] // by the other worker's payload
	payloadAtoms   []optional[atomID]    // by payload
}

type payloadID uint32

type contribution struct {
	key     key
	payload payloadID
	next    optional[int32] // the one before it with the same key
	stage   stage
}

func (r *resolver) payloadID(payload string) payloadID {
	return payloadID(r.table.payloads.id(payload))
}

func (r *resolver) payloadOf(id payloadID) string { return r.table.payloads.items[id] }

// isNews reports whether the running job's module makes this contribution for the first time, and remembers that it has.
func (r *resolver) isNews(k key, payload payloadID) bool {
	owner := r.job.id
	if r.job.unit != nil {
		owner = r.job.unit.identity
	}
	made := r.table.made.at(mix(uint64(k)^owner, uint64(payload)+1) | 1)
	isNews := !*made
	*made = true
	return isNews
}

func (r *resolver) addContribution(k key, payload payloadID) {
	if r.isNews(k, payload) {
		r.table.add(r.job, k, payload, r.stage)
	}
}

func (t *contributions) add(from *job, k key, payload payloadID, at stage) {
	first, position := t.first.at(uint64(k)), int32(len(t.entries))
	t.entries, from.entries = push(t.entries, contribution{k, payload, *first, at}), append(from.entries, position)
	*first = some(position)
}

func (r *resolver) contribute(k key, payload string) { r.addContribution(k, r.payloadID(payload)) }

// raise sets a flag, which isRaised reads.
func (r *resolver) raise(k key) { r.contribute(k, "") }

// contributeAtoms adds the atoms of a value to the set under a key.
func (r *resolver) contributeAtoms(k key, v value) {
	for _, id := range r.atomsOf(v) {
		r.addContribution(k, r.atomPayload(id))
	}
}

func (r *resolver) atomPayload(id atomID) payloadID {
	if !slot(&r.table.atomPayloads, id).isSet() {
		p := r.newPayload()
		p.atom(r.atoms[id])
		r.table.atomPayloads[id] = some(r.payloadID(p.String()))
	}
	return r.table.atomPayloads[id].get()
}

// contributeRefs adds some targets to those under a key.
func (r *resolver) contributeRefs(k key, set refs) {
	if set == 0 {
		return
	}
	known := slot(&r.refsPayloads, set)
	if !known.isSet() {
		p := r.newPayload()
		p.refs(set)
		*known = some(r.payloadID(p.String()))
	}
	r.addContribution(k, known.get())
}

// eachContribution yields the payloads that a key holds, in any order and with repeats.
func (r *resolver) eachContribution(k key) iter.Seq[payloadID] {
	r.read(k)
	return r.payloadsUnder(k)
}

func (r *resolver) payloadsUnder(k key) iter.Seq[payloadID] {
	return func(yield func(payloadID) bool) {
		for next := r.table.first.get(uint64(k)); next.isSet(); {
			entry := r.table.entries[next.get()]
			if next = entry.next; entry.stage < r.stage && !yield(entry.payload) {
				return
			}
		}
		if r.earlier == nil {
			return
		}
		for entry := range r.earlier.contributionsTo(k) {
			if entry.stage < r.stage && !entry.job.isReplaced && !yield(r.storedPayload(entry)) {
				return
			}
		}
	}
}

func (r *resolver) storedPayload(entry storedContribution) payloadID {
	s := entry.job.segment
	if s.known == nil {
		s.known = make([]optional[payloadID], s.payloadEnds.count())
	}
	if !s.known[entry.payload].isSet() {
		s.known[entry.payload] = some(r.payloadID(string(s.payload(entry.payload))))
	}
	return s.known[entry.payload].get()
}

func (r *resolver) isRaised(k key) bool {
	for range r.eachContribution(k) {
		return true
	}
	return false
}

// contributed returns the sorted payloads that a key holds.
func (r *resolver) contributed(k key) (payloads []string) {
	for _, id := range lists.SortedSet(slices.Collect(r.eachContribution(k))) {
		payloads = append(payloads, r.payloadOf(id))
	}
	slices.Sort(payloads)
	return payloads
}

func (r *resolver) atomIn(payload payloadID) atomID {
	if !slot(&r.table.payloadAtoms, payload).isSet() {
		id := r.atomID(r.readPayload(r.payloadOf(payload)).atom())
		r.table.payloadAtoms[payload] = some(id)
	}
	return r.table.payloadAtoms[payload].get()
}

func (r *resolver) atomsIn(payloads iter.Seq[payloadID]) (ids []atomID) {
	for payload := range payloads {
		ids = append(ids, r.atomIn(payload))
	}
	return ids
}

// contributedAtoms returns the atoms that a key holds, in the order of their identities.
func (r *resolver) contributedAtoms(k key) []atomID {
	return r.inOrder(lists.SortedSet(r.atomsIn(r.eachContribution(k))))
}

func (r *resolver) contributedValue(k key) value { return r.valueOfAtoms(r.contributedAtoms(k)) }

// contributedClasses returns the classes whose atoms a key holds.
func (r *resolver) contributedClasses(k key) (classes []*class) {
	for _, id := range r.contributedAtoms(k) {
		classes = append(classes, r.classes[r.atoms[id].class()])
	}
	return classes
}

func (r *resolver) contributedRefs(k key) refs {
	var list refList
	for _, payload := range lists.SortedSet(slices.Collect(r.eachContribution(k))) {
		list = append(list, r.refs.members(uint32(r.readPayload(r.payloadOf(payload)).refs()))...)
	}
	return list.set(r)
}

// enlist lists the running job's module under a key. A table that few modules add to can then be built from their code alone.
func (r *resolver) enlist(kind keyKind) {
	p := r.newPayload()
	p.unit(r.job.unit)
	r.contribute(kind.only(), p.String())
}

// enlisted returns the modules under a key, in order. The reader may look at all of their code.
func (r *resolver) enlisted(kind keyKind) (units []*unit) {
	for _, payload := range r.contributed(kind.only()) {
		u := r.readPayload(payload).unit()
		u.readContent()
		units = append(units, u)
	}
	slices.SortFunc(units, func(a, b *unit) int { return a.ID - b.ID })
	return units
}

// changedContributions returns the keys that hold another set after a stage than they did in the earlier run.
func (r *resolver) changedContributions(at stage) keySet {
	type item struct {
		key     key
		payload payloadID
	}
	balance := map[item]int{}
	takeAway := func(stored *storedJob) {
		for entry := range stored.contributions {
			if entry.stage == at {
				balance[item{entry.key, r.storedPayload(entry)}]--
			}
		}
	}
	for _, stored := range r.removed {
		takeAway(stored)
	}
	for _, j := range r.jobs {
		if !j.isStale || at < j.first || at > j.last {
			continue
		}
		if j.earlier != nil {
			takeAway(j.earlier)
		}
		for _, position := range j.entries {
			if entry := r.table.entries[position]; entry.stage == at {
				balance[item{entry.key, entry.payload}]++
			}
		}
	}
	var differing []key
	changed := keySet{}
	r.stage = at + 1
	for each, difference := range balance {
		if difference == 0 || changed[each.key.dependency()] {
			continue
		}
		was, is := false, false
		for entry := range r.earlier.contributionsTo(each.key) {
			was = was || entry.stage <= at && r.storedPayload(entry) == each.payload
		}
		for payload := range r.payloadsUnder(each.key) {
			is = is || payload == each.payload
		}
		if was != is {
			changed[each.key.dependency()] = true
			differing = append(differing, each.key)
		}
	}
	if at <= hintRounds {
		return r.changedHints(at, differing)
	}
	return changed
}
