package tests

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

// TestRenamedModelsStillRun runs the projects of two scripts under the real frameworks, before and after each rename.
func TestRenamedModelsStillRun(t *testing.T) {
	// Each rename is a symbol, its new name, and what to do with the possible sites.
	for _, project := range []struct {
		script  string
		modules []string
		renames [][3]string
	}{
		{"models-django", []string{"django", "rest_framework"}, [][3]string{
			{"people.models::Author", "Person"}, {"books.models::Book", "Volume"}, {"books.models::Review", "Opinion"},
			{"Author.name", "called"}, {"Author.born", "year"}, {"Author.mentor", "teacher"}, {"Stamped.added", "since"},
			{"Book.title", "heading", "rename"}, {"Book.pages", "length"}, {"Book.author", "writer"}, {"Book.state", "status"},
			{"Review.book", "about"}, {"Review.title", "summary", "skip"}, {"Review.stars", "rating", "rename"},
			{"Book.blurb", "teaser"}, {"BookAdmin.shout", "yell"}, {"BookSerializer.size", "extent"},
		}},
		{"models-libraries", []string{"sqlalchemy", "pydantic", "attrs"}, [][3]string{
			{"farm::Cow", "Ox"}, {"farm::Barn", "Shed"}, {"Cow.barn", "shed"}, {"Barn.cows", "herd"}, {"Barn.number", "code"},
			{"Cow.home", "place"}, {"Cow.age", "years", "rename"},
			{"Signup.nick", "handle"}, {"Signup.mail", "address"}, {"Vault._pin", "_code"}, {"Vault.size", "_room"}, {"Vault._pin", "pin"},
		}},
	} {
		t.Run(project.script, func(t *testing.T) {
			python := testenv.Python(t, project.modules...)
			testenv.Isolate(t)
			archive, err := txtar.ParseFile(filepath.Join("scripts", project.script+".txtar"))
			require.NoError(t, err)
			root := t.TempDir()
			require.NoError(t, txtar.Write(archive, root))
			run := func(name string, arguments ...string) string {
				command := exec.Command(name, arguments...)
				command.Dir = root
				return output(t, command)
			}
			before := run(python, "-B", "check.py")
			for _, rename := range project.renames {
				arguments := []string{"symbol", rename[0], rename[1], "--force", "--yes"}
				if rename[2] != "" {
					arguments = append(arguments, "--possible", rename[2])
				}
				run(filepath.Join(binDir, "codemap-rename"), arguments...)
				assert.Equal(t, before, run(python, "-B", "check.py"), rename[0])
				run(filepath.Join(binDir, "codemap-rename"), "undo")
			}
		})
	}
}
