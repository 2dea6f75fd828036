package render

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/textfile"
)

// The grouped format names the common folder once, and then each file once with its lines:
//
//	in shop/
//	cart.py
//	 14: return rounded(amount)  [Cart.total]
//	cli.py
//	 3: print(rounded(1))  [main]
//	(complete)

// Grouping says how much the grouped format folds.
type Grouping struct {
	// Rows is the most rows that one list shows; 0 for all.
	Rows int
	// Places is the most places that one line lists. More are only counted, unless it is 0.
	Places int
	// ShowsAll is set if the user asked for everything, which opens what is otherwise only counted.
	ShowsAll bool
}

// DefaultGrouping holds unless the user asks for more.
var DefaultGrouping = Grouping{Rows: 100, Places: 4}

// Groupable is a result whose grouped form is more than its text form laid out by file.
type Groupable interface{ Grouped(*Text) }

// Concluder is a result that can say in one line how sure it is. isFolded tells it that the format has left rows out.
type Concluder interface {
	Conclusion(isFolded bool) string
}

// ShowsAll reports whether nothing is to be folded.
func (t *Text) ShowsAll() bool { return !t.IsGrouped() || t.grouping.ShowsAll }

// Folded writes a remark in the place of something long, and has the last line say how to see that.
func (t *Text) Folded(format string, args ...any) {
	t.Note(fmt.Sprintf(format, args...))
	t.isFolded = true
}

// FirstOf says that a ranking shows only its first rows. The text format prints nothing for that.
func (t *Text) FirstOf(shown, total int) {
	if shown < total && t.IsGrouped() {
		t.Folded("the first %d of %d", shown, total)
	}
}

// Places writes a label and the places that it holds for, on one line. It is for the grouped format only.
func (t *Text) Places(label string, places []Place) {
	t.add(&entry{kind: placeList, text: label, places: places})
}

func (t *Text) writeGrouped(result Result) {
	if own, ok := result.(Groupable); ok {
		own.Grouped(t)
	} else {
		result.Text(t)
	}
	page := &page{Text: t, shown: map[Place]*entry{}}
	entries := t.pending
	t.pending = nil
	page.layOut(entries)
	page.write()
	if concluder, ok := result.(Concluder); ok {
		t.Note(concluder.Conclusion(page.isFolded))
	}
}

// page lays out one result.
type page struct {
	*Text
	entries []*entry
	shown   map[Place]*entry
	section string // the words of the last heading
}

// layOut sorts, merges and folds each list. A list is a run of entries of one kind.
func (p *page) layOut(entries []*entry) {
	for len(entries) > 0 {
		length := 1
		for length < len(entries) && entries[length].kind == entries[0].kind {
			length++
		}
		list, kind, before := entries[:length:length], entries[0].kind, len(p.entries)
		switch entries = entries[length:]; kind {
		case site:
			p.addSites(list)
		case placeList:
			p.addPlaces(list)
		case plainLine, step:
			p.addFolded(list)
		case heading:
			p.section, _, _ = strings.Cut(strings.TrimSuffix(list[length-1].text, ":"), " (")
			fallthrough
		default:
			p.entries = append(p.entries, list...)
		}
		if len(p.entries) == before && before > 0 && p.entries[before-1].kind == heading {
			p.entries[before-1].text += " marked above"
		}
	}
}

// addSites adds each line once. If an earlier list has it, that one gets a mark.
func (p *page) addSites(sites []*entry) {
	sortByFile(sites)
	var fresh []*entry
	for _, e := range sites {
		switch earlier := p.shown[e.place]; {
		case earlier != nil:
			earlier.mark(append(e.marks, p.section)...)
		case len(fresh) > 0 && fresh[len(fresh)-1].place == e.place:
			fresh[len(fresh)-1].merge(e)
		default:
			fresh = append(fresh, e)
		}
	}
	for _, e := range p.addFolded(fresh) {
		p.shown[e.place] = e
	}
}

func (e *entry) mark(marks ...string) {
	for _, mark := range marks {
		if mark != "" && !slices.Contains(e.marks, mark) {
			e.marks = append(e.marks, mark)
		}
	}
}

func (e *entry) merge(other *entry) {
	if e.mark(other.marks...); e.text != other.text && !slices.Contains(strings.Split(e.text, ", "), other.text) {
		e.text += ", " + other.text
	}
}

// addPlaces leaves out the places whose lines are shown above. A few of those get the label as a mark, and many the heading.
func (p *page) addPlaces(lists []*entry) {
	const mostLabelled = 2
	for _, e := range lists {
		var above []*entry
		e.places = slices.DeleteFunc(e.places, func(place Place) bool {
			if p.shown[place] != nil {
				above = append(above, p.shown[place])
			}
			return p.shown[place] != nil
		})
		mark := e.text
		if len(above) > mostLabelled {
			mark, e.marks = p.section, []string{fmt.Sprintf("the %d marked above", len(above))}
		}
		for _, line := range above {
			line.mark(mark)
		}
		if most := p.grouping.Places; most > 0 && len(e.places) > most {
			e.places, e.marks, p.isFolded = nil, append(e.marks, fmt.Sprintf("%d lines", len(e.places))), true
		}
		if len(e.places)+len(e.marks) > 0 {
			p.entries = append(p.entries, e)
		}
	}
}

// addFolded adds the first rows of a list, and counts the rest. It returns those that it added.
func (p *page) addFolded(list []*entry) []*entry {
	most := p.grouping.Rows
	if most == 0 || len(list) <= most {
		p.entries = append(p.entries, list...)
		return list
	}
	rest := fmt.Sprintf("(%d more, %d in all)", len(list)-most, len(list))
	if files := len(pathsOf(list[most:])); files > 0 {
		rest = fmt.Sprintf("(%d more in %d %s, %d in all)", len(list)-most, files, english.Plural(files, "file"), len(list))
	}
	p.entries, p.isFolded = append(append(p.entries, list[:most]...), &entry{kind: block, text: rest}), true
	return list[:most]
}

func pathsOf(entries []*entry) map[string]bool {
	paths := map[string]bool{}
	for _, e := range entries {
		for _, place := range append(slices.Clip(e.places), e.place) {
			paths[place.Path] = true
		}
	}
	delete(paths, "")
	return paths
}

// commonFolder returns the folder that holds several files, with its last slash, or "".
func commonFolder(paths map[string]bool) (folder string) {
	if len(paths) < 2 {
		return ""
	}
	isFirst := true
	for file := range paths {
		if isFirst {
			folder, _ = path.Split(file)
		}
		for isFirst = false; !strings.HasPrefix(file, folder); {
			folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	if folder == "/" {
		return ""
	}
	return folder
}

func (p *page) write() {
	if len(p.entries) == 0 {
		p.writeLine("nothing found")
	}
	folder, isFolderNamed, file := commonFolder(pathsOf(p.entries)), false, ""
	for i, e := range p.entries {
		// The folder comes before a heading, since it holds for the later lists too.
		if !isFolderNamed && folder != "" && (e.hasPlace() || e.kind == heading && i+1 < len(p.entries) && p.entries[i+1].hasPlace()) {
			isFolderNamed = true
			p.writeLine(p.styled(magenta, "in "+folder))
		}
		switch e.kind {
		case site, step:
			if e.place.Path != file {
				p.writeLine(p.styled(magenta, strings.TrimPrefix(e.place.Path, folder)))
			}
			p.writeLine(fmt.Sprintf(" %d: %s", e.place.Line, e.markedText()))
		case placeList:
			p.writeLine(textfile.Printable(" " + e.text + ": " + strings.Join(append(joinPlaces(e.places, folder), e.marks...), ", ")))
		default:
			p.writeEntry(e)
		}
		file = e.place.Path
	}
}

func (e *entry) hasPlace() bool { return e.place.Path != "" || len(e.places) > 0 }

// joinPlaces gives "a.py:3,8" and "b.py:1".
func joinPlaces(places []Place, folder string) (files []string) {
	for i, place := range places {
		if i > 0 && place.Path == places[i-1].Path {
			files[len(files)-1] += "," + strconv.Itoa(place.Line)
		} else {
			files = append(files, strings.TrimPrefix(place.Path, folder)+":"+strconv.Itoa(place.Line))
		}
	}
	return files
}
