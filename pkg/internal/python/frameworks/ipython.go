package frameworks

import "slices"

// IsNotebookBuiltin reports whether IPython defines a name in every notebook.
func IsNotebookBuiltin(name string) bool {
	return slices.Contains([]string{"display", "get_ipython", "In", "Out", "_", "__", "___"}, name)
}
