package process

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Sibling finds another of our binaries: beside this one, or else on PATH.
func Sibling(name string) (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	return "", Errorf(SiblingMissing, "%s is needed, but is neither beside this program nor on PATH", name)
}
