package frameworks

import (
	"slices"
	"strings"
)

var pydantic = Framework{
	Name: "Pydantic", Package: "pydantic",
	FieldUsers: []string{"pydantic.BaseModel", "pydantic.RootModel", "pydantic_settings.BaseSettings", "pydantic.dataclasses.dataclass"},
}

var dataclasses = Framework{Name: "dataclasses", Package: "dataclasses", FieldUsers: []string{"dataclasses.dataclass"}}

var attrs = Framework{Name: "attrs", Package: "attrs", FieldUsers: []string{"attr.s", "attr.define", "attrs.define", "attrs.frozen", "attr.frozen", "attr.dataclass", "attrs.mutable"}}

var msgspec = Framework{Name: "msgspec", Package: "msgspec", FieldUsers: []string{"msgspec.Struct"}}

// CopiesFields reports whether a function, given by its dotted name, copies its first argument with the fields that its keywords give.
func CopiesFields(function string) bool {
	return function == "dataclasses.replace" || function == "copy.replace" || function == "attr.evolve" || function == "attrs.evolve"
}

// The packages whose classes have fields that strings name, besides Django's.
const (
	PydanticPackage = "pydantic"
	MapperPackage   = "sqlalchemy"
)

// MapperPackages are the packages through which a project may use SQLAlchemy.
var MapperPackages = []string{MapperPackage, "flask_sqlalchemy", "sqlmodel"}

// NamesOwnFields reports whether the positional arguments of a method's decorator, given by its dotted name, are names of its class's fields.
func NamesOwnFields(decorator string) bool {
	switch ShortName(decorator) {
	case "pydantic.field_validator", "pydantic.validator", "pydantic.field_serializer", "sqlalchemy.validates":
		return true
	}
	return false
}

// IsPydanticModel reports whether a library's class is a base of Pydantic's models.
func IsPydanticModel(class string) bool {
	return slices.Contains([]string{"pydantic.BaseModel", "pydantic_settings.BaseSettings", "sqlmodel.SQLModel"}, ShortName(class))
}

// PydanticNaming returns how a method of a Pydantic model names its fields, or nil.
func PydanticNaming(method string) *NamingCall {
	switch method {
	case "model_dump", "model_dump_json", "model_copy", "dict", "json", "copy":
		return &NamingCall{Arguments: []Naming{{"include", 0, OwnMember}, {"exclude", 0, OwnMember}, {"update", 0, OwnMember}}}
	}
	return nil
}

// AliasKeywords give a field the name by which the constructor takes it.
var AliasKeywords = []string{"validation_alias", "alias"}

// MakesAttrsClass reports whether a decorator, given by its dotted name, is one of attrs.
func MakesAttrsClass(decorator string) bool {
	top, _, _ := strings.Cut(decorator, ".")
	return slices.Contains(AttrsPackages, top)
}

// AttrsPackages are the names under which attrs is imported.
var AttrsPackages = []string{"attr", "attrs"}

// AttrsKeyword returns the keyword by which the constructor of an attrs class takes a field without an alias.
func AttrsKeyword(field string) string { return strings.TrimLeft(field, "_") }

// IsMappedType reports whether a generic class only marks its argument as the type of a mapped attribute.
func IsMappedType(class string) bool {
	return strings.HasSuffix(class, ".Mapped") && strings.HasPrefix(class, MapperPackage+".")
}

// The arguments of a relationship of SQLAlchemy's.
const (
	MapperTargetKeyword = "argument"
	// MapperPartnerKeyword names the relationship that leads back.
	MapperPartnerKeyword = "back_populates"
	// MapperBackref makes that relationship. It is a keyword, and the function that may wrap its value.
	MapperBackref = "backref"
)

// MapperCodeKeywords take Python code in a string, in which each mapped class is known by its name.
var MapperCodeKeywords = []string{"foreign_keys", "order_by", "primaryjoin", "secondaryjoin", "remote_side"}

// IsRelationship reports whether a function, given by its last name, makes a relationship. Flask's extension offers it as a method.
func IsRelationship(function string) bool {
	return function == "relationship" || function == "Relationship"
}

// IsMappedColumn reports whether a function, given by its last name, makes a column that is named after its attribute unless a string comes first.
func IsMappedColumn(function string) bool { return function == "Column" || function == "mapped_column" }

// MapperTable is the class variable with the name of a mapped class's table. MapperColumnKeyword gives a column its name.
const MapperTable, MapperColumnKeyword = "__tablename__", "name"

// MapperForeignKey takes "table.column".
const MapperForeignKey = "ForeignKey"

// MapperFilter is the method of a query whose keywords are attributes.
const MapperFilter = "filter_by"

// MapperTableArguments is the class variable with the constraints and the indexes of a mapped class's table.
const MapperTableArguments = "__table_args__"

// FirstColumnArgument returns the position from which a constraint or an index, given by its last name, takes columns of its own table.
func FirstColumnArgument(class string) (position int, ok bool) {
	if class == "Index" {
		return 1, true
	}
	return 0, class == "UniqueConstraint" || class == "PrimaryKeyConstraint"
}

// TakesSQL reports whether a function of SQLAlchemy's, given by its last name, takes SQL as text.
func TakesSQL(function string) bool {
	return slices.Contains([]string{"CheckConstraint", "ExcludeConstraint", "Computed", "text", "literal_column", "DDL"}, function)
}

// IsSQLKeyword reports whether a keyword of an index or a table takes SQL as text.
func IsSQLKeyword(keyword string) bool {
	return strings.HasSuffix(keyword, "_where") || strings.HasSuffix(keyword, "_partition_by")
}

// IsBareSchema reports whether a library's class makes a Pydantic model, and stores it nowhere.
func IsBareSchema(class string) bool {
	return IsPydanticModel(class) && strings.HasPrefix(class, PydanticPackage)
}

// IsSchemaField reports whether Pydantic makes a field of a variable with some name and annotation.
func IsSchemaField(name, annotation string) bool {
	return !strings.HasPrefix(name, "_") && name != "model_config" && !strings.Contains(annotation, "ClassVar")
}

// HidesFieldName reports whether the keywords of a Pydantic field give it another key, both to read and to write.
func HidesFieldName(given map[string]bool) bool {
	return given["alias"] || given["validation_alias"] && given["serialization_alias"]
}

// ByNameOptions make a Pydantic model take a field by its name though it has an alias.
var ByNameOptions = []string{"populate_by_name", "validate_by_name", "allow_population_by_field_name"}
