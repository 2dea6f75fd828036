package frameworks

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// NameForm says how the strings in an argument or an option name the members of a model. Strings in lists count, as do the keys of dictionaries.
type NameForm uint8

// The forms.
const (
	Expression   NameForm = iota // strings are data, and only calls such as F("a") and Q(a=1) name fields
	Lookup                       // "a__b__gt", perhaps after a sign
	Column                       // a lookup, else a member of the class that has the option, else any member of the model
	Listed                       // a field of the class that has the option, and any member of the model
	Attributes                   // "a.b"
	OwnMember                    // a member of the class that has the option
	Sections                     // the admin's fieldsets: dictionaries hold the columns, and the other strings are titles
	KeysAndItems                 // lookups, as the keys and the values of a dictionary
)

// The spelling of lookups.
const (
	LookupSeparator = "__"
	LookupSigns     = "-^=@$"
)

// Naming is an argument or an option that names members.
type Naming struct {
	Name     string // its keyword, or the option's name
	Position int    // counted from 1; 0 if it has none
	Form     NameForm
}

// NamingCall says which arguments of a call name the fields of a model.
type NamingCall struct {
	// Positional is the form of the positional arguments that Arguments does not list. Keywords is set if the other keywords are lookups.
	Positional NameForm
	Keywords   bool
	Arguments  []Naming
	// Writes is set if it stores to the fields. IsOuter is set if they are those of another query.
	Writes, IsOuter bool
}

// FormOf returns the form of an argument, given its keyword or else its position. isListed is false if Arguments does not have it.
func (c *NamingCall) FormOf(keyword string, position int) (form NameForm, isListed bool) {
	for _, a := range c.Arguments {
		if keyword != "" && a.Name == keyword || keyword == "" && a.Position == position {
			return a.Form, true
		}
	}
	if keyword == "" {
		return c.Positional, false
	}
	return Expression, false
}

var (
	takesConditions  = NamingCall{Keywords: true}
	takesValues      = NamingCall{Keywords: true, Writes: true}
	takesDefaults    = NamingCall{Keywords: true, Arguments: []Naming{{"defaults", 1, Lookup}, {"create_defaults", 2, Lookup}}}
	takesLookups     = NamingCall{Positional: Lookup}
	takesExpressions = NamingCall{}
	takesOneLookup   = NamingCall{Arguments: []Naming{{"field_name", 1, Lookup}, {"expression", 1, Lookup}, {"lookup", 1, Lookup}, {"relation_name", 1, Lookup}, {"order_by", 0, Lookup}}}
	takesOuterLookup = NamingCall{Positional: Lookup, IsOuter: true}
	takesFieldLists  = NamingCall{Arguments: []Naming{{"fields", 2, Lookup}, {"update_fields", 0, Lookup}, {"unique_fields", 0, Lookup}, {"of", 0, Lookup}}}
	takesExcluded    = NamingCall{Arguments: []Naming{{"exclude", 1, Lookup}}}
	takesBranch      = NamingCall{Keywords: true, Arguments: []Naming{{"then", 0, Lookup}, {"condition", 0, Expression}}}
	takesCases       = NamingCall{Arguments: []Naming{{"default", 0, Lookup}}}
	takesWindow      = NamingCall{Arguments: []Naming{{"partition_by", 2, Lookup}, {"order_by", 3, Lookup}}}
	takesIndexed     = NamingCall{Positional: Lookup, Arguments: []Naming{{"fields", 0, Lookup}, {"include", 0, Lookup}}}
	takesFormOptions = NamingCall{Arguments: []Naming{{"fields", 0, Lookup}, {"exclude", 0, Lookup}, {"widgets", 0, Lookup}, {"labels", 0, Lookup}}}
)

// QueryNaming returns how a method of a manager or a queryset names fields, or nil.
func QueryNaming(method string) *NamingCall {
	if _, isAsync := QueryMethod(method); isAsync {
		method = method[1:]
	}
	switch method {
	case "filter", "exclude", "get":
		return &takesConditions
	case "create", "update":
		return &takesValues
	case "get_or_create", "update_or_create":
		return &takesDefaults
	case "order_by", "values", "values_list", "only", "defer", "select_related", "prefetch_related", "distinct", "earliest", "latest":
		return &takesLookups
	case "annotate", "alias", "aggregate":
		return &takesExpressions
	case "dates", "datetimes", "in_bulk":
		return &takesOneLookup
	case "bulk_update", "bulk_create", "select_for_update":
		return &takesFieldLists
	}
	return nil
}

// RowNaming returns how a method of a model's instance names fields, or nil.
func RowNaming(method string) *NamingCall {
	switch method {
	case "save", "asave", "refresh_from_db", "arefresh_from_db":
		return &takesFieldLists
	case "full_clean", "clean_fields", "validate_unique":
		return &takesExcluded
	}
	return nil
}

// OptionsNaming returns how a method of a model's _meta names fields, or nil.
func OptionsNaming(method string) *NamingCall {
	if method == "get_field" {
		return &takesOneLookup
	}
	return nil
}

// FunctionNaming returns how a library's function names the fields of the model that is its first argument, or nil.
func FunctionNaming(function string) *NamingCall {
	if kind := ORMFunctionNamed(function); kind >= GetsRow && kind <= AwaitsRows {
		return &takesConditions
	}
	switch ShortName(function) {
	case "django.modelform_factory", "django.modelformset_factory", "django.model_to_dict":
		return &takesFormOptions
	}
	return nil
}

// Condition is the class whose keywords are lookups wherever the object ends up.
const Condition = "Q"

// ExpressionNaming returns how a library's class names the fields of the query or the model that its instance is given to, or nil.
func ExpressionNaming(class string) *NamingCall {
	isPostgres := strings.HasPrefix(class, "django.contrib.postgres.")
	if !strings.HasPrefix(class, "django.db.models.") && !isPostgres {
		return nil
	}
	switch name := pyname.Last(class); {
	case name == Condition:
		return &takesConditions
	case name == "When":
		return &takesBranch
	case name == "Case":
		return &takesCases
	case name == "Window":
		return &takesWindow
	case name == "OuterRef":
		return &takesOuterLookup
	case name == "UniqueConstraint", strings.HasSuffix(name, "Index") && name != "StrIndex":
		return &takesIndexed
	case name == "CheckConstraint", name == "ExpressionWrapper", name == "OrderBy":
		return &takesExpressions
	case slices.Contains([]string{"Prefetch", "FilteredRelation", "Cast", "Collate", "StringAgg", "TrigramSimilarity"}, name), strings.HasPrefix(name, "Extract"), strings.HasPrefix(name, "Trunc"):
		return &takesOneLookup
	case slices.Contains([]string{"F", "Func", "Count", "Sum", "Avg", "Min", "Max", "StdDev", "Variance", "ArrayAgg", "SearchVector"}, name), strings.HasPrefix(class, "django.db.models.functions."):
		return &takesLookups
	}
	return nil
}

// KeepsExpression reports whether a method of an expression gives one with the same fields.
func KeepsExpression(method string) bool { return method == "asc" || method == "desc" }

// The options of a model: those in its Meta, and those in its own body.
var (
	ModelOptions = []Naming{
		{"ordering", 0, Lookup}, {"unique_together", 0, Lookup}, {"index_together", 0, Lookup}, {"get_latest_by", 0, Lookup}, {OrderOption, 0, Lookup},
		{"indexes", 0, Expression}, {"constraints", 0, Expression}, {DefaultManagerOption, 0, OwnMember}, {BaseManagerOption, 0, OwnMember},
	}
	ModelVariables = []Naming{{"USERNAME_FIELD", 0, Lookup}, {"EMAIL_FIELD", 0, Lookup}, {"REQUIRED_FIELDS", 0, Lookup}, {"node_order_by", 0, Lookup}}
)

// The arguments of a field that name fields: those of its own model, and those of its target.
var (
	OwnFieldNaming = NamingCall{Arguments: []Naming{
		{"unique_for_date", 0, Lookup}, {"unique_for_month", 0, Lookup}, {"unique_for_year", 0, Lookup}, {"width_field", 0, Lookup}, {"height_field", 0, Lookup},
	}}
	TargetFieldNaming = NamingCall{Arguments: []Naming{{"to_field", 0, Lookup}, {"limit_choices_to", 0, Lookup}, {"content_type_field", 0, Lookup}, {"object_id_field", 0, Lookup}}}
)

// The keywords of a relation that give the model in between, and its two fields.
const ThroughKeyword, ThroughFieldsKeyword = "through", "through_fields"

// ImpliedField is an argument of a field that names another, and the name that is meant without it.
type ImpliedField struct{ Keyword, Default string }

// ImpliedFields returns those arguments of a library's class, in the order of their positions.
func ImpliedFields(class string) []ImpliedField {
	if ShortName(class) == "django.GenericForeignKey" {
		return []ImpliedField{{"ct_field", "content_type"}, {"fk_field", "object_id"}}
	}
	return nil
}

// Companion is a family of classes that are written for one model, such as forms.
type Companion struct {
	// Packages and Suffixes tell its bases by their top-level package and the end of their names.
	Packages, Suffixes []string
	// Options are those of its Meta, and Variables those of its own body.
	Options, Variables []Naming
	// FieldNaming is how the fields in its body name members.
	FieldNaming NamingCall
	// HookPrefix and a field's name make the name of a method that checks the field.
	HookPrefix string
}

// The options and variables that give a companion its model.
const ModelOption, QuerySetOption = "model", "queryset"

// Companions lists the families. The last one is for any other class whose Meta has a model.
var Companions = []Companion{
	{
		Packages: []string{"django", "modelcluster", "permissionedforms", "wagtail"}, Suffixes: []string{"Form"}, HookPrefix: "clean_",
		Options: []Naming{
			{"fields", 0, Listed}, {"exclude", 0, Lookup}, {"widgets", 0, Lookup}, {"labels", 0, Lookup}, {"help_texts", 0, Lookup},
			{"error_messages", 0, Lookup}, {"field_classes", 0, Lookup}, {"localized_fields", 0, Lookup},
		},
		Variables: []Naming{{"field_order", 0, Listed}},
	},
	{
		Packages: []string{"rest_framework"}, Suffixes: []string{"Serializer"}, HookPrefix: "validate_",
		Options:     []Naming{{"fields", 0, Listed}, {"exclude", 0, Lookup}, {"read_only_fields", 0, Listed}, {"extra_kwargs", 0, Listed}},
		FieldNaming: NamingCall{Arguments: []Naming{{SourceKeyword, 0, Attributes}, {MethodKeyword, 0, OwnMember}}},
	},
	{
		Packages: []string{"django_filters"}, Suffixes: []string{"FilterSet"},
		Options:     []Naming{{"fields", 0, Listed}, {"exclude", 0, Lookup}},
		FieldNaming: NamingCall{Arguments: []Naming{{FilteredKeyword, 1, Lookup}, {"method", 0, OwnMember}}},
	},
	{
		Packages: []string{"django"}, Suffixes: []string{"Admin", "Inline"},
		Variables: []Naming{
			{"list_display", 0, Column}, {"list_display_links", 0, Column}, {"readonly_fields", 0, Column}, {"fields", 0, Column}, {"sortable_by", 0, Column},
			{"fieldsets", 0, Sections}, {"add_fieldsets", 0, Sections}, {"actions", 0, OwnMember}, {"prepopulated_fields", 0, KeysAndItems},
			{"list_filter", 0, Lookup}, {"list_editable", 0, Lookup}, {"list_select_related", 0, Lookup}, {"search_fields", 0, Lookup}, {"ordering", 0, Lookup},
			{"exclude", 0, Lookup}, {"date_hierarchy", 0, Lookup}, {"raw_id_fields", 0, Lookup}, {"autocomplete_fields", 0, Lookup},
			{"filter_horizontal", 0, Lookup}, {"filter_vertical", 0, Lookup}, {"radio_fields", 0, Lookup}, {"fk_name", 0, Lookup},
		},
	},
	{
		Packages: []string{"django", "rest_framework", "django_filters"}, Suffixes: []string{"View", "ViewSet"},
		Variables: []Naming{
			{"fields", 0, Lookup}, {"ordering", 0, Lookup}, {"slug_field", 0, Lookup}, {"date_field", 0, Lookup},
			{"filterset_fields", 0, Lookup}, {"search_fields", 0, Lookup}, {"ordering_fields", 0, Lookup},
		},
	},
	{Options: []Naming{{"fields", 0, Listed}, {"exclude", 0, Lookup}}},
}

// CompanionOf returns the family of a library's class, or nil.
func CompanionOf(class string) *Companion {
	top, _, _ := strings.Cut(class, ".")
	for i := range Companions {
		if c := &Companions[i]; slices.Contains(c.Packages, top) && slices.ContainsFunc(c.Suffixes, func(suffix string) bool { return strings.HasSuffix(class, suffix) }) {
			return c
		}
	}
	return nil
}

// A companion's field stands for the model's member of its own name, unless it is given one of the first two keywords or is computed by a method.
const (
	SourceKeyword, FilteredKeyword           = "source", "field_name"
	MethodField, MethodKeyword, MethodPrefix = "SerializerMethodField", "method_name", "get_"
)

// AdminRegistration is the last name of the decorator, and of the method of a site, that gives an admin class its models.
// The method takes the class under AdminKeyword.
const AdminRegistration, AdminKeyword = "register", "admin_class"

// DecoratorNaming returns how a library's decorator of a companion's method names fields, or nil.
func DecoratorNaming(decorator string) *NamingCall {
	if ShortName(decorator) == "django.display" {
		return &NamingCall{Arguments: []Naming{{"ordering", 0, Lookup}}}
	}
	return nil
}

// Affix is a way in which a framework makes a name from that of a field.
type Affix struct{ Start, End string }

// Around returns the name that is made from a field's.
func (a Affix) Around(field string) string { return a.Start + field + a.End }

// KeyAffix makes the attribute that holds the key of a relation.
var KeyAffix = Affix{"", "_id"}

// MethodAffixes make the methods that a model gets for a field.
var MethodAffixes = []Affix{{"get_", "_display"}, {"get_next_by_", ""}, {"get_previous_by_", ""}}

// ModelAffixes make names from that of a model in lower case: the field by which its subclasses refer to it, and its permissions.
var ModelAffixes = []Affix{{"", "_ptr"}, {"", "_ptr_id"}, {"add_", ""}, {"change_", ""}, {"delete_", ""}, {"view_", ""}}

// OrderAffixes make, from the name of a model in lower case, the methods that the target of its OrderOption gets.
var OrderAffixes = []Affix{{"get_", "_order"}, {"set_", "_order"}}

// OrderOption names the relation within which the rows of a model are ordered.
const OrderOption = "order_with_respect_to"

// AggregateAffixes make the name that an aggregate of a field or a relation has by default.
var AggregateAffixes = []Affix{{"", "__count"}, {"", "__sum"}, {"", "__avg"}, {"", "__min"}, {"", "__max"}, {"", "__stddev"}, {"", "__variance"}}

// FieldAffixes returns every way in which a name is made from a field's.
func FieldAffixes() []Affix {
	all := append([]Affix{KeyAffix, {MethodPrefix, ""}}, MethodAffixes...)
	for _, c := range Companions {
		if c.HookPrefix != "" {
			all = append(all, Affix{c.HookPrefix, ""})
		}
	}
	return all
}

// Operation lists the keywords of a migration's operation that name models and fields. Its positional arguments are these, in order.
type Operation struct{ Models, Fields []string }

// FieldListKeyword gives an operation that makes a model its pairs of a name and a field.
const FieldListKeyword = "fields"

// OperationNamed returns what a library's class names, if it is an operation of migrations.
func OperationNamed(class string) (op Operation, ok bool) {
	if !strings.HasPrefix(class, "django.db.migrations.") {
		return op, false
	}
	switch name := pyname.Last(class); {
	case name == "RenameModel":
		return Operation{Models: []string{"old_name", "new_name"}}, true
	case name == "RenameField":
		return Operation{[]string{"model_name"}, []string{"old_name", "new_name"}}, true
	case name == "CreateModel":
		return Operation{[]string{"name"}, []string{FieldListKeyword}}, true
	case strings.HasSuffix(name, "Field"):
		return Operation{[]string{"model_name"}, []string{"name"}}, true
	case strings.HasSuffix(name, "Index"), strings.HasSuffix(name, "Constraint"):
		return Operation{Models: []string{"model_name"}}, true
	case strings.HasPrefix(name, "Alter"), name == "DeleteModel":
		return Operation{Models: []string{"name"}}, true
	}
	return op, false
}

// IsFieldName reports whether Django allows a field to have a name.
func IsFieldName(name string) bool {
	return name != "pk" && !strings.HasSuffix(name, "_") && !strings.Contains(name, LookupSeparator)
}
