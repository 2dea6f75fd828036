package frameworks

import "slices"

// callers are the last names of well-known functions that run a function which they are given, and do not just keep it.
var callers = []string{
	"map", "filter", "sorted", "sort", "min", "max", "reduce", "sub", "subn", // builtins, functools and re
	"starmap", "filterfalse", "takewhile", "dropwhile", "groupby", "accumulate", // itertools
	"submit", "imap", "imap_unordered", "apply_async", "Thread", "Timer", "Process", // threads and processes
	"to_thread", "run_in_executor", "call_soon", "call_later", "add_done_callback", // asyncio
	"on_commit", "sync_to_async", "async_to_sync", "run_in_threadpool", "run_sync", "add_task", // Django, asgiref, Starlette and anyio
}

// CallsItsArgument reports whether a function of that last name is known to run a function that it is given.
func CallsItsArgument(name string) bool { return slices.Contains(callers, name) }
