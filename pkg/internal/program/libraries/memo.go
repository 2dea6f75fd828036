package libraries

// memo keeps one answer, such as what a name means.
//
// Imports and bases may form a cycle. The lookup that closes one gets a partial answer, so what is found on the way
// depends on where the cycle was entered. Such an answer is kept only for the rest of that outermost question, and
// for when it is itself the outermost question. So no answer depends on what was asked before.
type memo[V any] struct {
	value    V
	isFinal  bool // no cycle was met
	question int  // the one that value was worked out for

	asOutermost *V
}

// questions follows the lookups that are under way.
type questions struct {
	count, depth int
	partial      int // how many partial answers were given
}

// get returns the answer. While compute runs, a lookup that leads back here gets meanwhile.
func (m *memo[V]) get(q *questions, meanwhile V, compute func() V) V {
	switch {
	case m.isFinal:
		return m.value
	case q.depth == 0 && m.asOutermost != nil:
		return *m.asOutermost
	case q.depth == 0:
		q.count++
	case m.question == q.count:
		q.partial++
		return m.value
	}
	partial := q.partial
	m.value, m.question = meanwhile, q.count
	q.depth++
	m.value = compute()
	q.depth--
	if m.isFinal = q.partial == partial; !m.isFinal && q.depth == 0 {
		m.asOutermost = new(m.value)
	}
	return m.value
}

// memos has a memo for each name.
type memos map[string]*memo[[]Definition]

func (m memos) of(name string) *memo[[]Definition] {
	if m[name] == nil {
		m[name] = new(memo[[]Definition])
	}
	return m[name]
}
