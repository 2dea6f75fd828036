package journal

import (
	"encoding/json"
	"errors"
	"io/fs"

	"codemap/pkg/internal/workspace"
)

// WriteState saves a value as JSON in the state folder. Only the user can read the file, since it may hold copies of
// private files.
func (e *Editor) WriteState(name string, value any) error {
	data, err := json.Marshal(value)
	if err == nil && len(data) >= largestFile {
		err = workspace.TooLarge(largestFile) // it could not be read back
	}
	if err == nil {
		err = e.makeStateDir()
	}
	if err != nil {
		return err
	}
	return e.writeOrRemove(name, &Content{append(data, '\n'), 0o600})
}

// RemoveState removes files from the state folder. If only the identity file and .gitignore remain, it removes the folder too.
func (e *Editor) RemoveState(names ...string) {
	root := e.tree.Root()
	for _, name := range names {
		if stored, _ := e.Read(name); stored != nil {
			_ = root.Remove(name)
		}
	}
	identity, _ := e.Read(identityFile)
	if entries, _ := fs.ReadDir(root.FS(), workspace.StateDir); len(entries) == 2 && identity != nil && root.Remove(ignoreFile) == nil {
		_ = errors.Join(root.Remove(identityFile), root.Remove(workspace.StateDir))
	}
}

// makeStateDir creates the state folder with its identity file and .gitignore.
func (e *Editor) makeStateDir() error {
	root := e.tree.Root()
	if err := root.Mkdir(workspace.StateDir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	for _, file := range [][2]string{{ignoreFile, "# codemap's journals\n*\n"}, {identityFile, "Journals belong to the checkout that has this very file.\n"}} {
		name, text := file[0], file[1]
		if existing, err := e.Read(name); err != nil {
			return err
		} else if existing == nil {
			if err := e.writeOrRemove(name, &Content{[]byte(text), 0o644}); err != nil {
				return err
			}
		}
	}
	return nil
}
