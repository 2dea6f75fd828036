package frameworks

var celery = Framework{
	Name: "Celery", Package: "celery",
	Conventions: []Convention{
		{Files: []string{"**/{tasks,celery,celeryconfig}.py", "**/tasks/__init__.py"}},
		{Apps: []string{"celery.Celery", "celery.shared_task"}},
	},
}
