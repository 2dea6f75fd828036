package frameworks

// MissingTemplateErrors and MissingRouteErrors are what Django, Flask and Starlette raise for a name that they do not know.
var (
	MissingTemplateErrors = []string{"TemplateDoesNotExist", "TemplateNotFound"}
	MissingRouteErrors    = []string{"NoReverseMatch", "BuildError", "NoMatchFound"}
)

// TemplateLoaders are the calls that fail if the one template that they are given is missing.
var TemplateLoaders = []string{"render", "render_template", "render_to_string", "get_template", "TemplateResponse", "stream_template", "inclusion_tag"}

// TemplateAttribute names the template of a class-based view, a form or a widget.
const TemplateAttribute = "template_name"

// LibraryTemplateFolders are the folders of templates that libraries bring under another name than their own. A project's file there only overrides theirs.
var LibraryTemplateFolders = []string{
	"admin", "admin_doc", "registration", "django", "auth", "flatpages", "gis", "postgres", "account", "socialaccount", "security", "bootstrap", "bootstrap4", "bootstrap5",
}

// AnnotationReaders are the packages that evaluate annotations at run time, even quoted ones.
var AnnotationReaders = []string{"pydantic", "pydantic_settings", "sqlmodel", "fastapi", "typer", "msgspec", "ninja", "strawberry", "beartype", "typeguard"}

// TemplateSearchWords show that a line says where templates are looked for.
var TemplateSearchWords = []string{"DIRS", "template_folder", "FileSystemLoader", "PackageLoader", "DictLoader", "Jinja2Templates"}

// FieldDecorators are the last names of the decorators of dataclasses and attrs, which make a constructor from the fields of a class.
var FieldDecorators = []string{"dataclass", "define", "frozen", "mutable", "s", "attrs"}
