package change

import "codemap/pkg/internal/python/syntax"

// Edits is Compare for a caller that also needs the names that each changed symbol has gained. The module's own code has the key "".
func Edits(before, after *Outline) map[string]map[string]bool {
	added := map[string]map[string]bool{"": after.namesBeyond(&after.code, before, &before.code)}
	for name, now := range after.symbols {
		if then := before.symbols[name]; then == nil || then.digest != now.digest {
			added[name] = after.namesBeyond(now, before, then)
		}
	}
	difference, edits := Compare(before, after), map[string]map[string]bool{}
	if difference.Code {
		edits[""] = added[""]
	}
	for _, name := range difference.Symbols {
		if edits[name] = added[name]; edits[name] == nil {
			edits[name] = map[string]bool{}
		}
		for _, rebound := range difference.Rebound {
			edits[name][rebound] = true
		}
	}
	return edits
}

// namesBeyond returns the identifiers and strings that a part has more often than an earlier one, which may be nil.
func (o *Outline) namesBeyond(now *part, before *Outline, then *part) map[string]bool {
	counts, added := map[string]int{}, map[string]bool{}
	o.countNames(now, counts, 1)
	if then != nil {
		before.countNames(then, counts, -1)
	}
	for name, count := range counts {
		if count > 0 {
			added[name] = true
		}
	}
	return added
}

// countNames counts under "" the syntax that may call a special method.
func (o *Outline) countNames(p *part, counts map[string]int, step int) {
	for _, root := range p.nodes {
		root.Walk(func(n *syntax.Node) bool {
			switch {
			case n.Is(syntax.Name), n.Is(syntax.Attribute), n.Is(syntax.Arg):
				counts[o.tree.Name(n)] += step
			case n.IsString() && n.Field != syntax.Value:
				counts[o.tree.StringValue(n)] += step
				counts[""] += step // it may name a route or a template
			case n.Is(syntax.BinOp), n.Is(syntax.UnaryOp), n.Is(syntax.Compare), n.Is(syntax.Subscript), n.Is(syntax.AugAssign), n.Is(syntax.For), n.Is(syntax.WithItem), n.Is(syntax.Comprehension):
				counts[""] += step
			}
			return true
		})
	}
}
