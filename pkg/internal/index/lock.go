package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/workspace"
)

// Lock takes the write lock in the first location that can be written. It waits for any other writer to finish,
// and removes the temporary files of killed writers.
func Lock(ctx context.Context, root string) (_ Location, unlock func(), _ error) {
	var failures []string
	for _, location := range Locations(root) {
		lock, err := location.newLock(), location.Prepare()
		if err == nil {
			_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
		}
		switch {
		case err == nil:
			atomicfile.RemoveLeftovers(location.replacedFiles()...)
			return location, func() { _ = lock.Close() }, nil
		case ctx.Err() != nil:
			return location, nil, ctx.Err()
		}
		failures = append(failures, fmt.Sprintf("%s: %v", location.Dir, workspace.Cause(err)))
	}
	return Location{}, nil, errors.New("cannot write the index to " + strings.Join(failures, "; "))
}

func (l Location) newLock() *flock.Flock {
	return flock.New(l.File(lockExtension), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

// RemoveLeftovers removes the temporary files of killed writers, unless a writer holds the lock.
func (l Location) RemoveLeftovers() {
	if atomicfile.Unfinished(l.replacedFiles()...) == nil {
		return
	}
	lock := l.newLock()
	defer func() { _ = lock.Close() }()
	if locked, _ := lock.TryLock(); locked {
		atomicfile.RemoveLeftovers(l.replacedFiles()...)
	}
}
