package workspace

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// gitObjects reads the objects of one repository from a running "git cat-file".
type gitObjects struct {
	requests io.Writer // nil if git could not be started
	replies  *bufio.Reader
	buffer   []byte
	close    func()
}

func (t *Tree) openObjects(ctx context.Context, gitDir string) *gitObjects {
	objects := &gitObjects{close: func() {}}
	if !t.exists(gitDir) {
		return objects
	}
	command := t.Git(ctx, "--git-dir", gitDir, "--work-tree", t.Path, "cat-file", "--batch")
	requests, inErr := command.StdinPipe()
	replies, outErr := command.StdoutPipe()
	if errors.Join(inErr, outErr) == nil && command.Start() == nil {
		objects.requests, objects.replies = requests, bufio.NewReader(replies)
		objects.close = func() {
			_ = requests.Close()
			_ = command.Wait() // each failure has shown in read
		}
	}
	return objects
}

// read returns an object of at most limit bytes. The next call overwrites it.
func (o *gitObjects) read(name string, limit int64) ([]byte, error) {
	missing := errors.New("git does not have its content here")
	if o.requests == nil {
		return nil, missing
	}
	if _, err := io.WriteString(o.requests, name+"\n"); err != nil {
		return nil, missing
	}
	head, _ := o.replies.ReadString('\n')
	size, err := strconv.ParseInt(strings.TrimSpace(head[strings.LastIndexByte(head, ' ')+1:]), 10, 64)
	if err != nil || size < 0 {
		return nil, missing
	}
	if size > limit {
		_, _ = io.CopyN(io.Discard, o.replies, size+1)
		return nil, errors.New(beyondLimit)
	}
	o.buffer = slices.Grow(o.buffer[:0], int(size)+1)[:size+1] // a newline follows
	if _, err := io.ReadFull(o.replies, o.buffer); err != nil {
		return nil, missing
	}
	return o.buffer[:size], nil
}
