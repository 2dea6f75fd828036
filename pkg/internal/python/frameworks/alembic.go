package frameworks

var alembic = Framework{
	Name: "Alembic", Package: "alembic",
	Conventions: []Convention{
		{Files: []string{"**/versions/*.py", "**/{alembic,migrations}/env.py"}, Names: []string{"[a-z]*"}},
	},
}
