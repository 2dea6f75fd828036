package lower

import (
	"strconv"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// formatFields records the attributes that a format string reads, such as the total of "{cart.total}".
// call is the call of format on it, or facts.Nothing if the string may be formatted elsewhere.
func (l *Lowerer) formatFields(n *syntax.Node, call facts.ID) {
	if strings.IndexByte(l.Text(n), '{') < 0 {
		return
	}
	next := 0 // the position of the next field that has no name
	for _, field, found := strings.Cut(l.StringValue(n), "{"); found; _, field, found = strings.Cut(field, "{") {
		if strings.HasPrefix(field, "{") {
			field = field[1:]
			continue
		}
		end := strings.IndexFunc(field, func(r rune) bool { return !isNameRune(r) && r != '.' && r != '[' && r != ']' })
		if end < 0 || !strings.ContainsRune("}!:", rune(field[end])) {
			continue
		}
		steps := strings.Split(field[:end], ".")
		argument, _, isIndexed := strings.Cut(steps[0], "[")
		if argument == "" {
			argument, next = strconv.Itoa(next), next+1
		}
		value := facts.Anything
		if call != facts.Nothing && len(steps) > 1 {
			value = l.formatArgument(call, argument)
		}
		for _, step := range steps[1:] {
			value = pick(isIndexed, facts.Anything, value)
			if step, _, isIndexed = strings.Cut(step, "["); step != "" {
				value = node(l, facts.OpAttribute, value, l.intern(step))
				l.use(value, 0, facts.Formats, n.Start)
			}
		}
	}
}

func (l *Lowerer) formatArgument(call facts.ID, name string) facts.ID {
	arguments := facts.ID(l.code.Exprs[call].B)
	if position, err := strconv.Atoi(name); err == nil {
		return l.code.Argument(arguments, position, 0)
	}
	return l.code.Argument(arguments, -1, l.intern(name))
}
