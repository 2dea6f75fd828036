package change

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

func onlyAsBinary(name string) error {
	return fmt.Errorf("it gives %s only as a binary file; make the diff with --text", name)
}

// applyBinary returns the other side of a module that a diff gives without lines. It comes from the data of
// "git diff --binary", or else from the blob that the header names. content is nil for a file that is created.
func (a *attempt) applyBinary(file *gitdiff.File, name string, content []byte) ([]byte, error) {
	have, want, data := file.OldOIDPrefix, file.NewOIDPrefix, file.BinaryFragment
	if a.reverse {
		have, want, data = want, have, file.ReverseBinaryFragment
	}
	if content != nil && !isBlob(content, have) {
		return nil, onlyAsBinary(name)
	}
	a.matched++
	other := bytes.NewBuffer([]byte{})
	if data != nil {
		_ = gitdiff.Apply(other, bytes.NewReader(content), &gitdiff.File{IsBinary: true, BinaryFragment: data}) // the hash decides
	} else if want != "" && strings.Trim(want, "0123456789abcdef") == "" {
		command := a.tree.Git(context.Background(), "cat-file", "blob", want)
		command.Stdout = other
		_ = command.Run()
	}
	if !isBlob(other.Bytes(), want) {
		return nil, onlyAsBinary(name)
	}
	return other.Bytes(), nil
}

// isBlob reports whether git's id for some content starts with prefix.
func isBlob(content []byte, prefix string) bool {
	object := fmt.Appendf(nil, "blob %d\x00%s", len(content), content)
	return prefix != "" && (strings.HasPrefix(fmt.Sprintf("%x", sha1.Sum(object)), prefix) || strings.HasPrefix(fmt.Sprintf("%x", sha256.Sum256(object)), prefix))
}
