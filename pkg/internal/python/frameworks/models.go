package frameworks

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
