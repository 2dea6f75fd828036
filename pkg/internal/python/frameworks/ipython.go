package frameworks

import "slices"

// IsNotebookBuiltin reports whether IPython defines a name in every notebook.
func IsNotebookBuiltin(name string) bool {
	return slices.Contains([]string{"display", "get_ipython", "In", "Out", "_", "__", "___"}, name)
}

// A test that imports one of these is assumed to run every notebook.
var (
	runsNotebooks = []Convention{{Files: []string{"**/*.ipynb"}, Trigger: OnImport}}

	nbclient  = Framework{Name: "nbclient", Package: "nbclient", Conventions: runsNotebooks}
	nbconvert = Framework{Name: "nbconvert", Package: "nbconvert", Conventions: runsNotebooks}
	papermill = Framework{Name: "papermill", Package: "papermill", Conventions: runsNotebooks}
	testbook  = Framework{Name: "testbook", Package: "testbook", Conventions: runsNotebooks}
)
