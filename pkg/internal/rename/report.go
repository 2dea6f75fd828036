package rename

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"codemap/pkg/internal/base/textfile"
)

// longestAdvice bounds the advisories in a report. JSON has them all.
const longestAdvice = 20

// String gives a remark as one line of a report.
func (r Remark) String() string {
	return fmt.Sprintf("%s:%d: %s", r.Path, r.Line, strings.TrimSpace(r.Text+"  ["+r.Reason+"]"))
}

// Report writes a plan for people and agents. No line of it looks like part of a diff.
func (p *Plan) Report(out io.Writer) error {
	var text strings.Builder
	write := func(format string, args ...any) {
		text.WriteString(textfile.Printable(fmt.Sprintf(format, args...)) + "\n")
	}
	remarks := func(lines []Remark) {
		for _, r := range lines {
			write("  %s", r)
		}
	}
	write("%s", p.Describe())
	for _, member := range p.Family {
		write("  with %s", member)
	}
	byRole := map[string][]Site{}
	for _, site := range p.Sites {
		byRole[site.Role] = append(byRole[site.Role], site)
	}
	if !slices.ContainsFunc(p.Refusals, func(r Refusal) bool { return r.Code == "possible_sites" }) && len(p.Possible) > 0 {
		byRole["possible"] = p.Possible
	}
	for _, role := range slices.SortedFunc(maps.Keys(byRole), func(a, b string) int {
		return cmp.Or(strings.Count(b, "definition")-strings.Count(a, "definition"), cmp.Compare(a, b))
	}) {
		write("%s (%d):", role, len(byRole[role]))
		for _, site := range slices.CompactFunc(slices.Clone(byRole[role]), func(a, b Site) bool { return a.Path == b.Path && a.Line == b.Line }) {
			write("  %s:%d: %s", site.Path, site.Line, site.Text)
		}
	}
	for _, file := range p.Files {
		if file.NewPath != "" {
			write("move %s to %s", file.Path, file.NewPath)
		} else if file.before == nil {
			write("create %s", file.Path)
		}
	}
	if count := len(p.Advisories); count > 0 {
		write("advisories, left as they are (%d):", count)
		if remarks(p.Advisories[:min(count, longestAdvice)]); count > longestAdvice {
			write("  and %d more, which --json lists", count-longestAdvice)
		}
	}
	for _, refusal := range p.Refusals {
		write("refused: %s", refusal.Message)
		remarks(refusal.Lines)
	}
	if p.SHA256 != "" {
		write("plan %s: sites %d, files %d", p.SHA256, len(p.Sites), len(p.Files))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// gitName quotes a path as git does.
func gitName(path string) string {
	if utf8.ValidString(path) && !strings.ContainsFunc(path, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == 0x7f }) {
		return path
	}
	quoted := `"`
	for _, b := range []byte(path) {
		if b < ' ' || b == '"' || b == '\\' || b >= 0x7f {
			quoted += fmt.Sprintf(`\%03o`, b)
		} else {
			quoted += string(rune(b))
		}
	}
	return quoted + `"`
}

// UnifiedDiff returns the plan as a patch in git's form, with each file's own bytes.
func (p *Plan) UnifiedDiff() (string, error) {
	var diff strings.Builder
	for _, file := range p.Files {
		from, to, before := gitName("a/"+file.Path), gitName("b/"+cmp.Or(file.NewPath, file.Path)), ""
		fmt.Fprintf(&diff, "diff --git %s %s\n", from, to)
		if file.before == nil {
			diff.WriteString("new file mode 100644\n")
			continue
		}
		if before = string(file.before.Data); file.NewPath != "" {
			fmt.Fprintf(&diff, "rename from %s\nrename to %s\n", gitName(file.Path), gitName(file.NewPath))
		}
		if strings.Contains(from+to, " ") {
			from, to = from+"\t", to+"\t"
		}
		hunks, err := udiff.ToUnified(from, to, before, udiff.Lines(before, string(file.after.Data)), udiff.DefaultContextLines)
		if err != nil {
			return "", err
		}
		diff.WriteString(hunks)
	}
	return diff.String(), nil
}
