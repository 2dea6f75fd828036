package frameworks

var webServers = Framework{
	Name: "a web server",
	Conventions: []Convention{
		{Files: []string{"**/{wsgi,asgi}.py", "**/gunicorn*conf*.py"}, Names: []string{"[a-z]*"}},
	},
}

var flask = Framework{Name: "Flask", Package: "flask", Conventions: []Convention{{Apps: []string{"flask.Flask"}}}}

var fastAPI = Framework{Name: "FastAPI", Package: "fastapi", Conventions: []Convention{{Apps: []string{"fastapi.FastAPI"}}}}
