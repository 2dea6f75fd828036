package frameworks

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/python/facts"
)

// TemplateFolders are the folders in which Django, Flask and Sphinx look for templates.
var TemplateFolders = []string{"templates", "jinja2", "_templates"}

// IsInTemplateFolder reports whether a file lies below one of TemplateFolders.
func IsInTemplateFolder(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return slices.Contains(TemplateFolders, folder) })
}

// TemplateExtensions are those by which a computed string is taken for the name of a template.
var TemplateExtensions = []string{".html", ".txt", ".jinja", ".jinja2", ".j2", ".xml"}

// IsImplicitTemplate reports whether Django may render a template although the project does not name it:
// an error page, the default of a generic view, or an override of a library's template.
func IsImplicitTemplate(file string) bool {
	return implicitTemplate().MatchString(file)
}

var implicitTemplate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(/(400|403|403_csrf|404|500)|_(list|detail|form|confirm_delete|archive\w*))\.html$|/?templates/(admin|registration|django|rest_framework|account|flatpages)/`)
})

// StringRenderers are the names by which code makes a template of a string.
var StringRenderers = []string{"Template", "from_string", "render_template_string", "DictLoader", "TemplateColumn", "template_code"}

// TagLibraryFolder holds the modules that Django's {% load %} finds.
const TagLibraryFolder = "templatetags"

// AttributeFilters are the filters of Django and Jinja that take an attribute's name as a string.
var AttributeFilters = []string{
	"dictsort", "dictsortreversed", "attr", "map", "selectattr", "rejectattr", "groupby", "sort", "sum", "min", "max", "join", "unique",
}

// FilterTakers are the filters of Jinja that take the name of another filter or of a test.
var FilterTakers = []string{"map", "select", "reject", "selectattr", "rejectattr"}

// EndpointFunctions take the name of a route, which Flask and Starlette take from its function unless they are given one.
var EndpointFunctions = []string{"url_for", "url_path_for"}

// EndpointKeyword is the keyword under which Flask's may be given it.
const EndpointKeyword = "endpoint"

// TemplateWords show that a module renders templates, so that a string in it may name one outside TemplateFolders.
var TemplateWords = []string{"render", "render_template", "render_to_string", "get_template", "select_template", "TemplateResponse", "template_name"}

// FunctionKeywords are the keywords under which a registrar may be given its function.
var FunctionKeywords = []string{"func", "filter_func", "compile_function", "f"}

// TemplateRegistrar is a method that gives a function a name in templates.
type TemplateRegistrar struct {
	Method string
	Kind   facts.TemplateNameKind
	// OnLibrary is set if the method counts only in a module that mentions TagLibraryClass, since its name is a common one.
	OnLibrary bool
	// TakesTemplate is set if a string as the first argument is a template, and not the name.
	TakesTemplate bool
}

// TagLibraryClass is the class of Django's "register = template.Library()".
const TagLibraryClass = "Library"

// TemplateRegistrars lists those of Django, and then those of Flask.
var TemplateRegistrars = []TemplateRegistrar{
	{Method: "filter", Kind: facts.TemplateFilter, OnLibrary: true},
	{Method: "tag", Kind: facts.TemplateTag, OnLibrary: true},
	{Method: "simple_tag", Kind: facts.TemplateTag},
	{Method: "simple_block_tag", Kind: facts.TemplateBlockTag},
	{Method: "inclusion_tag", Kind: facts.TemplateTag, TakesTemplate: true},
	{Method: "template_filter", Kind: facts.TemplateFilter},
	{Method: "app_template_filter", Kind: facts.TemplateFilter},
	{Method: "add_template_filter", Kind: facts.TemplateFilter},
	{Method: "add_app_template_filter", Kind: facts.TemplateFilter},
	{Method: "template_global", Kind: facts.TemplateGlobal},
	{Method: "app_template_global", Kind: facts.TemplateGlobal},
	{Method: "add_template_global", Kind: facts.TemplateGlobal},
	{Method: "add_app_template_global", Kind: facts.TemplateGlobal},
	{Method: "template_test", Kind: facts.TemplateGlobal},
	{Method: "app_template_test", Kind: facts.TemplateGlobal},
	{Method: "add_template_test", Kind: facts.TemplateGlobal},
	{Method: "add_app_template_test", Kind: facts.TemplateGlobal},
}

// TemplateTables are the dictionaries of a Jinja environment, as in env.filters["money"] = money.
var TemplateTables = []TemplateRegistrar{
	{Method: "filters", Kind: facts.TemplateFilter},
	{Method: "globals", Kind: facts.TemplateGlobal},
	{Method: "tests", Kind: facts.TemplateGlobal},
}
