package rename

import (
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/mentions"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// checkKeys refuses, until forced, to rename a member whose name is a key where members are kept by name. It returns the other hits.
//
//	asdict(item)["size"]
//	self.__dict__.pop("size", None)
func (p *symbolPlanner) checkKeys(hits []mentions.Hit) []mentions.Hit {
	class := pyname.Last(pyname.Parent(p.view.QualifiedName(p.target)))
	if class == "" {
		return p.checkSettingStrings(hits)
	}
	return slices.DeleteFunc(hits, func(hit mentions.Hit) bool {
		isKey := hit.Kind == mentions.String && p.isMemberKey(&hit, class)
		if isKey {
			p.stop("computed_getattr", "text is likely to reach it by its old name", Remark{hit.Path, hit.Line, "a key has the name", shorten(hit.Text)})
		}
		return isKey
	})
}

func (p *symbolPlanner) isMemberKey(hit *mentions.Hit, class string) bool {
	listsMembers := func(text string) bool {
		return slices.ContainsFunc(frameworks.MemberDictionaries, func(word string) bool { return strings.Contains(text, word) })
	}
	before := strings.TrimRight(hit.Before, `"'`)
	if strings.HasSuffix(hit.Before, "%(") {
		return listsMembers(hit.After)
	}
	if before == hit.Before || !strings.HasPrefix(hit.After, hit.Before[len(hit.Before)-1:]) {
		return false // only a part of its string
	}
	if listsMembers(before) || strings.Contains(before, class+"(**{") {
		return true
	}
	// The dictionary may have been made on an earlier line.
	text := p.open(hit.Path).text
	isLookup := slices.ContainsFunc([]string{"[", ".get(", ".pop("}, func(opening string) bool { return strings.HasSuffix(before, opening) })
	return isLookup && listsMembers(text) && mentions.WordOffsets(text, class) != nil
}
