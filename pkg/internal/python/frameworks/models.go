package frameworks

var pydantic = Framework{
	Name: "Pydantic", Package: "pydantic",
	FieldUsers: []string{"pydantic.BaseModel", "pydantic.RootModel", "pydantic_settings.BaseSettings", "pydantic.dataclasses.dataclass"},
}

var dataclasses = Framework{Name: "dataclasses", Package: "dataclasses", FieldUsers: []string{"dataclasses.dataclass"}}

var attrs = Framework{Name: "attrs", Package: "attrs", FieldUsers: []string{"attr.s", "attr.define", "attrs.define", "attrs.frozen"}}

var msgspec = Framework{Name: "msgspec", Package: "msgspec", FieldUsers: []string{"msgspec.Struct"}}
