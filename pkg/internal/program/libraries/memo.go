package libraries

// memo keeps one answer, such as what a name means.
//
// Imports and bases may form a cycle. The lookup that closes one gets a partial answer, so the answers along the cycle
// depend on where it was entered. Such an answer is reused only until the outermost lookup, called the question, ends.
// The answer to the question itself is also reused when the same question is asked again. So no answer depends on what was asked before.
type memo[V any] struct {
	value    V
	isFinal  bool // no cycle was met
	question int  // the number of the question that value was worked out for

	asOutermost *V
}

// questions follows the lookups that are under way.
type questions struct {
	count, depth int
	partial      int // how many partial answers were given
}

// get returns the answer. While compute runs, a lookup that leads back here gets the placeholder meanwhile.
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
