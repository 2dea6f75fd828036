package infer

import "slices"

// dependency is a key that was read, cut to its upper bits, or else the number of a bundle of other dependencies.
// Two keys that share those bits only make a job run needlessly.
type dependency uint32

const bundled dependency = 1 << 31

func (k key) dependency() dependency { return max(dependency(k>>33), 1) }

// recorded returns what a reader of a key depends on.
func (k key) recorded() dependency {
	if keyKind(k&kindBits) == tuning.unrecorded {
		return 1
	}
	return k.dependency()
}

// tracker records what each job reads. Code gets at another module only through accessors that call read.
// Each cached result keeps a bundle of what it read, and whoever uses the result depends on that bundle.
type tracker struct {
	// isTracking is off during the set-up, which every run does in full.
	isTracking bool
	reader
	readers uint32
	// recent keeps most repeats out of the bundles.
	recent        [1 << 11]uint64
	recentBundles [1 << 14]struct {
		hash   uint32
		bundle dependency
	}

	collected []dependency // for the bundles that are being made
	// Bundle n holds members[ends[n-1]:ends[n]]. Its members are older than it is.
	members []dependency
	ends    []uint32
	// outdated has a bit for each bundle. It is set if the bundle holds a hint that a later round has changed.
	outdated []uint64
}

// reader is a bundle that is being made.
type reader struct {
	number uint32
	start  uint32 // in tracker.collected
}

func (t *tracker) read(k key) { t.depend(k.recorded()) }

func (t *tracker) depend(d dependency) {
	if d == 0 || !t.isTracking {
		return
	}
	pair := uint64(t.number)<<32 | uint64(d)
	if seen := &t.recent[pair*golden>>53]; *seen != pair {
		*seen, t.collected = pair, append(t.collected, d)
	}
}

// collect starts a bundle. Its result must be given to bundle.
func (t *tracker) collect() (outer reader) {
	t.readers++
	outer, t.reader = t.reader, reader{t.readers, uint32(len(t.collected))}
	return outer
}

// bundle returns one dependency for all that was read since collect, and makes the outer reader depend on it.
func (t *tracker) bundle(outer reader) (all dependency) {
	switch members := t.collected[t.start:]; len(members) {
	case 0:
		t.reader = outer
		return 0
	case 1:
		all = members[0]
	default:
		all = t.sharedBundle(members)
	}
	t.collected, t.reader = t.collected[:t.start], outer
	t.depend(all)
	return all
}

// drop ends a bundle that nothing is to depend on.
func (t *tracker) drop(outer reader) { t.collected, t.reader = t.collected[:t.start], outer }

// newSummary returns the bundle for a function's summary. In this run it becomes outdated when reads does,
// but the state stores only the key. Its first member is 0, which tells it from other bundles.
func (t *tracker) newSummary(k key, reads dependency) dependency {
	return t.newBundle(0, k.recorded(), reads)
}

// sharedBundle returns a recent bundle with the same members if there is one. Code repeats itself, so there often is.
func (t *tracker) sharedBundle(members []dependency) dependency {
	var hash uint64
	for _, d := range members {
		hash = mix(hash, uint64(d))
	}
	known := &t.recentBundles[hash%uint64(len(t.recentBundles))]
	if known.hash != uint32(hash>>32) || known.bundle == 0 || !slices.Equal(t.membersOf(known.bundle), members) {
		known.hash, known.bundle = uint32(hash>>32), t.newBundle(members...)
	}
	return known.bundle
}

func (t *tracker) newBundle(members ...dependency) dependency {
	t.members = push(t.members, members...)
	t.ends = push(t.ends, uint32(len(t.members)))
	return bundled | dependency(len(t.ends)-1)
}

func (t *tracker) isOutdated(d dependency) bool {
	word := int(d^bundled) / 64 // out of range for a key
	return word < len(t.outdated) && t.outdated[word]>>(d%64)&1 == 1
}

// outdate marks some bundles, and all that hold them.
func (t *tracker) outdate(bundles []dependency) {
	if len(bundles) == 0 {
		return
	}
	t.outdated = append(t.outdated, make([]uint64, len(t.ends)/64+1-len(t.outdated))...)
	for _, b := range bundles {
		t.outdated[b&^bundled/64] |= 1 << (b % 64)
	}
	for b := slices.Min(bundles); int(b&^bundled) < len(t.ends); b++ {
		if !t.isOutdated(b) && slices.ContainsFunc(t.membersOf(b), t.isOutdated) {
			t.outdated[b&^bundled/64] |= 1 << (b % 64)
		}
	}
}

func (t *tracker) membersOf(bundle dependency) []dependency {
	return t.members[t.ends[bundle&^bundled-1]:t.ends[bundle&^bundled]]
}
