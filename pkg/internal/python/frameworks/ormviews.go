package frameworks

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// ModelView is a generic view that makes the names of its template and of a variable from its model's, in lower case.
type ModelView struct{ TemplateSuffix, VariableSuffix string }

var modelViews = map[string]ModelView{
	"ListView": {"_list", "_list"}, "FilterView": {"_filter", "_list"}, "MultipleObjectMixin": {"_list", "_list"}, "BaseListView": {"_list", "_list"},
	"ArchiveIndexView": {"_archive", "_list"}, "YearArchiveView": {"_archive_year", "_list"}, "MonthArchiveView": {"_archive_month", "_list"},
	"WeekArchiveView": {"_archive_week", "_list"}, "DayArchiveView": {"_archive_day", "_list"}, "TodayArchiveView": {"_archive_today", "_list"},
	"DetailView": {"_detail", ""}, "DateDetailView": {"_detail", ""}, "SingleObjectMixin": {"_detail", ""}, "BaseDetailView": {"_detail", ""},
	"CreateView": {"_form", ""}, "UpdateView": {"_form", ""}, "DeleteView": {"_confirm_delete", ""},
}

// ModelViewOf returns what a library's class makes from the name of its model, if it is such a view.
func ModelViewOf(class string) (ModelView, bool) {
	view, ok := modelViews[pyname.Last(class)]
	return view, ok && strings.HasPrefix(class, ORMPackage)
}

// ModelSources are the members from which a view gets its model.
var ModelSources = []string{ModelOption, QuerySetOption, QuerySetSource, "get_object"}

// The options that replace a view's own choice of names. ViewMaker is the method that takes options as keywords.
const (
	TemplateOption, TemplateSuffixOption, VariableOption = "template_name", "template_name_suffix", "context_object_name"
	ViewMaker                                            = "as_view"
)

// A REST view finds its row by the field that LookupOption names, and takes the URL's parameter of that name unless it has LookupParameterOption.
const LookupOption, LookupParameterOption = "lookup_field", "lookup_url_kwarg"

// FieldDefault is the field that some classes of a library expect of their model, unless an option names another.
type FieldDefault struct {
	Field, Option string
	Classes       []string // by their last names
	// ForAnyModel is set if such a class does not say which model it is used with.
	ForAnyModel bool
}

// FieldDefaults lists them.
var FieldDefaults = []FieldDefault{
	{Field: "slug", Option: "slug_field", Classes: []string{"DetailView", "DateDetailView", "UpdateView", "DeleteView", "SingleObjectMixin", "BaseDetailView"}},
	{Field: "email", Option: "EMAIL_FIELD", Classes: []string{"AbstractBaseUser"}},
	{Field: "created", Option: "ordering", Classes: []string{"CursorPagination"}, ForAnyModel: true},
}

// AppliesTo reports whether a library's class has the default.
func (d FieldDefault) AppliesTo(class string) bool {
	return slices.Contains(d.Classes, pyname.Last(class))
}
