package facts

// TemplateName is a name that a file gives one of its functions in templates:
//
//	@register.filter(name="money")
//	def format_money(value): ...
type TemplateName struct {
	Kind   TemplateNameKind
	Name   string
	Target string // the dotted name of the function in this file
	// IsDerived is set if Name is taken from the function, so that renaming the function changes it.
	IsDerived bool
}

// TemplateNameKind says where a template may write a name.
type TemplateNameKind string

// The kinds.
const (
	TemplateTag      TemplateNameKind = "tag"
	TemplateBlockTag TemplateNameKind = "block" // a tag that is closed by "end" and its name
	TemplateFilter   TemplateNameKind = "filter"
	TemplateGlobal   TemplateNameKind = "global" // a Jinja global or test
)

// Template is a string that may be rendered as a Django or Jinja template, as it is written.
type Template struct {
	Text         string
	Line, Column int
}
