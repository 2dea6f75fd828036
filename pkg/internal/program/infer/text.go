package infer

import "codemap/pkg/internal/python/facts"

// writtenText returns the string that an expression is, if that is a literal without spaces.
func (u *unit) writtenText(id facts.ID) (text facts.Text, ok bool) {
	switch e := u.code.Exprs[id]; e.Op {
	case facts.OpText:
		return u.code.Texts[e.A], true
	case facts.OpDottedString:
		return u.code.Texts[e.B], true
	case facts.OpString:
		use := u.code.Uses[e.B]
		return facts.Text{Value: u.code.Words[e.A], Line: int(use.Line), Column: use.Column()}, true
	}
	return text, false
}
