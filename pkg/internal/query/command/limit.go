package command

import (
	"reflect"
	"strconv"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// bindLimit gives --limit to a command that has none of its own. It is another name for --top, or else it cuts each list of the result.
func (r *Request) bindLimit() {
	switch top := r.flags.Lookup("top"); {
	case r.Command.HasNoList || r.flags.Lookup("limit") != nil:
	case top != nil:
		r.flags.Var(topAlias{r.flags}, "limit", "like --top `N`, but 0 shows all")
	default:
		Flags{r.flags}.Number(&r.limit, "limit", 0, "show at most `N` rows of each list; 0 shows all")
	}
}

type topAlias struct{ flags *pflag.FlagSet }

func (topAlias) String() string { return "" }

func (topAlias) Type() string { return "int" }

func (a topAlias) Set(text string) error {
	var rows countValue
	if err := rows.Set(text); err != nil {
		return err
	}
	if rows == 0 {
		rows = everyRow
	}
	return a.flags.Set("top", rows.String())
}

const everyRow = 1 << 30

// Cutter is a result whose lists cannot be cut each by itself. Cut returns the full length of the longest list that it cut, or 0.
type Cutter interface{ Cut(limit int) int }

// cut applies the --limit of bindLimit. The result's counts stay as they are.
func (r *Request) cut(result Result) {
	if r.limit == 0 {
		return
	}
	var longest int
	if own, ok := result.(Cutter); ok {
		longest = own.Cut(r.limit)
	} else {
		longest = CutLists(result, r.limit)
	}
	if assessed, ok := result.(interface{ IndexBlock() *view.Block }); ok && longest > 0 {
		assessed.IndexBlock().NoteCut(longest)
	}
}

// CutLists cuts the exported lists of a struct, and of the structs in it. It returns the full length of the longest that it cut, or 0.
func CutLists(result any, limit int) (longest int) {
	return cutFields(reflect.ValueOf(result).Elem(), limit)
}

func cutFields(record reflect.Value, limit int) (longest int) {
	for _, field := range record.Fields() {
		switch {
		case field.Kind() == reflect.Struct:
			longest = max(longest, cutFields(field, limit))
		case field.Kind() == reflect.Slice && field.CanSet() && field.Len() > limit:
			longest = max(longest, field.Len())
			field.SetLen(limit)
		}
	}
	return longest
}

// Grouping returns how much the grouped format may fold this request's answer. It folds no more than the flags ask for.
func (r *Request) Grouping() render.Grouping {
	grouping := render.DefaultGrouping
	if r.flags.Lookup("budget") != nil {
		grouping.Rows = 0 // the budget has cut the lists already
	}
	for _, name := range []string{"limit", "top", "budget"} {
		if !r.flags.Changed(name) {
			continue
		}
		switch rows, err := strconv.Atoi(r.flags.Lookup(name).Value.String()); {
		case err != nil:
		case rows == 0 || rows == everyRow:
			return render.Grouping{ShowsAll: true}
		case grouping.Rows > 0:
			grouping.Rows, grouping.Places = max(grouping.Rows, rows), rows
		}
	}
	return grouping
}
