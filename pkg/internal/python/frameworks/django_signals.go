package frameworks

import (
	"path"
	"slices"
	"strings"
)

// SignalPackages have signals that work alike: Django's, Blinker's, and Celery's copy of Django's.
var SignalPackages = []string{"django", "blinker", "flask", "celery"}

// SignalClasses are the short names of what makes a new signal.
var SignalClasses = []string{"django.Signal", "django.ModelSignal", "blinker.Signal", "blinker.NamedSignal", "celery.Signal"}

// SignalNamespaces are the short names of the classes whose method NamedSignal gives the same signal for the same name.
var SignalNamespaces = []string{"blinker.Namespace", "blinker.WeakNamespace", "flask.Namespace"}

// The names by which code makes signals and connects to them.
const (
	NamedSignal       = "signal"
	SharedNamedSignal = "blinker.signal"
	ReceiverDecorator = "django.receiver"
)

// The arguments of a signal's methods.
var (
	ReceivedSignal    = Argument{0, "signal"} // of ReceiverDecorator
	ConnectedReceiver = Argument{0, "receiver"}
	SignalSender      = Argument{0, "sender"} // of the methods that send
	SignalName        = Argument{0, "name"}
	// DecoratorSender is the sender of ReceiverDecorator, and of a connecting method that is used as a decorator.
	DecoratorSender = Argument{-1, "sender"}
)

// ConnectingMethod describes a method that adds a receiver to a signal.
type ConnectingMethod struct {
	Name   string
	Sender Argument
	// Decorates is set if it takes no receiver, and returns a decorator.
	Decorates bool
}

// ConnectingMethods lists them.
var ConnectingMethods = []ConnectingMethod{
	{"connect", Argument{1, "sender"}, false}, {"connected_to", Argument{1, "sender"}, false}, {"connect_via", Argument{0, "sender"}, true},
}

// SendingMethods call a signal's receivers.
var SendingMethods = []string{"send", "send_robust", "asend", "asend_robust", "send_async"}

// IsLibrarySignal reports whether a dotted name in another distribution is a signal, going by where libraries keep theirs.
func IsLibrarySignal(dotted string) bool {
	return strings.Contains(dotted, ".signals.") || strings.HasPrefix(dotted, "flask.") || strings.HasPrefix(dotted, "django.contrib.auth.user_")
}

// ModelWrite is a kind of method that makes Django send signals.
type ModelWrite struct {
	Methods, Signals []string
	// These say what has such methods: a model's instance, its managers and querysets, or a many-to-many relation.
	OnInstance, OnManager, OnRelation bool
}

// ModelWrites lists them. Bulk methods and update send nothing.
var ModelWrites = []ModelWrite{
	{Methods: []string{"save", "asave", "save_base"}, Signals: saveSignals, OnInstance: true},
	{Methods: []string{"create", "acreate", "get_or_create", "aget_or_create", "update_or_create", "aupdate_or_create"}, Signals: saveSignals, OnManager: true},
	{Methods: []string{"delete", "adelete"}, Signals: []string{"django.pre_delete", "django.post_delete"}, OnInstance: true, OnManager: true},
	{Methods: []string{"add", "aadd", "remove", "aremove", "clear", "aclear", "set", "aset"}, Signals: []string{"django.m2m_changed"}, OnRelation: true},
}

var saveSignals = []string{"django.pre_save", "django.post_save"}

// ThroughModel is the attribute of a many-to-many field that is the sender of its signal.
const ThroughModel = "through"

// The names by which Django runs a management command.
const (
	CommandCaller = "django.call_command"
	CommandClass  = "Command"
)

// CommandArgument is the name of the command that CommandCaller runs, or an instance of it.
var CommandArgument = Argument{0, "command_name"}

// CommandMethods are what Django calls on a management command that it runs.
var CommandMethods = []string{"handle", "add_arguments", "handle_label", "handle_app_config", "create_parser", "execute"}

// ManagementCommand returns the name of the management command in a file, or "" if it has none.
func ManagementCommand(file string) string {
	name := strings.TrimSuffix(path.Base(file), ".py")
	if !strings.HasSuffix("/"+path.Dir(file), "/management/commands") || name == path.Base(file) || strings.HasPrefix(name, "_") {
		return ""
	}
	return name
}

// RunsManagementCommand reports whether a text has a word that the name of a management command follows.
func RunsManagementCommand(text string) bool {
	return slices.ContainsFunc([]string{"manage.py", "django-admin", "-m django", "call_command", "execute_from_command_line", "load_command_class"},
		func(word string) bool { return strings.Contains(text, word) })
}

// SentInstance is the keyword under which a model's signals send the row.
const SentInstance = "instance"
