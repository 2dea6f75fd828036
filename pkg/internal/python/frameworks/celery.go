package frameworks

var celery = Framework{
	Name: "Celery", Package: "celery",
	Conventions: []Convention{
		{Files: []string{"**/{tasks,celery,celeryconfig}.py", "**/tasks/__init__.py"}},
		{Apps: []string{"celery.Celery", "celery.shared_task"}},
	},
}

// TaskPackages have task queues that work alike: Celery, and Django's tasks with their backport.
var TaskPackages = []string{"celery", "django.tasks", "django_tasks"}

// TaskDecorators are the short names of the functions that make a task.
var TaskDecorators = []string{"celery.shared_task", "celery.task", "django.task", "django_tasks.task"}

// TaskClasses are the short names of the bases of a task that is written as a class.
var TaskClasses = []string{"celery.Task"}

// The names by which code makes and finds tasks.
const (
	TaskMethod    = "task"          // of an app; also the key or keyword under which a schedule names a task
	RegistersTask = "register_task" // of an app; it returns the task
	TaskBody      = "run"           // of a task that is a class
	TaskOptions   = "using"         // returns a copy of the task
	// DiscoversTasks imports the module TasksModule of each package.
	DiscoversTasks, TasksModule = "autodiscover_tasks", "tasks"
)

// The arguments of a task's decorator.
var (
	TaskName = Argument{-1, "name"}
	// TaskContext are those that make the queue supply the first parameter.
	TaskContext = []Argument{{-1, "bind"}, {-1, "takes_context"}}
)

// TaskCall describes a method that runs a task, or makes something that will.
type TaskCall struct {
	Name string
	// PassesOn is set if its arguments are the task's. Otherwise Tuple may hold those.
	PassesOn bool
	Tuple    Argument
}

// TaskCalls lists them. A signature that is not immutable may get a first argument from a chain, so its own have no known place.
var TaskCalls = []TaskCall{
	{Name: "delay", PassesOn: true}, {Name: "delay_on_commit", PassesOn: true}, {Name: "si", PassesOn: true}, {Name: "run"},
	{Name: "apply_async", Tuple: taskArguments}, {Name: "apply_async_on_commit", Tuple: taskArguments}, {Name: "apply", Tuple: taskArguments},
	{Name: "s"}, {Name: "signature"}, {Name: "subtask"}, {Name: "map"}, {Name: "starmap"}, {Name: "chunks"}, {Name: "retry"},
	{Name: "enqueue", PassesOn: true}, {Name: "aenqueue", PassesOn: true}, {Name: "call", PassesOn: true}, {Name: "acall", PassesOn: true},
}

var taskArguments = Argument{0, "args"}

// TaskSenders are the last names of the functions and methods that take a task's name, with that argument.
var TaskSenders = []struct {
	Name string
	Task Argument
}{{"send_task", Argument{0, "name"}}, {"signature", Argument{0, "varies"}}, {"subtask", Argument{0, "varies"}}, {"Signature", Argument{0, "task"}}}
