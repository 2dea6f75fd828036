package change

import (
	"os"
	"slices"
	"strings"
)

// flaggedFile is one that git was told not to look at on disk, by assume-unchanged or skip-worktree.
// "git diff" takes it to be as it is staged.
type flaggedFile struct {
	staged, onDisk string // blobs; onDisk is "" if there is no such file
	// isLeftOut is set if it is missing on purpose, as in a sparse checkout. It then counts as it is staged.
	isLeftOut bool
}

// flagged returns the flagged files that are not on disk as they are staged.
func (r repository) flagged() (map[string]flaggedFile, error) {
	out, err := r.git("", "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, err
	}
	files := map[string]flaggedFile{}
	var present []string
	for record := range strings.SplitSeq(string(out), "\x00") {
		// The tag is S for skip-worktree, and in lower case for assume-unchanged.
		if record == "" || !strings.ContainsAny(record[:1], "Ssh") {
			continue
		}
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		if len(fields) != 4 || !strings.HasPrefix(fields[1], "10") {
			continue
		}
		info, err := os.Lstat(r.tree.Abs(name))
		if files[name] = (flaggedFile{staged: fields[2], isLeftOut: err != nil && fields[0] != "h"}); err == nil && info.Mode().IsRegular() {
			present = append(present, name)
		}
	}
	const mostOperands = 100
	for names := range slices.Chunk(present, mostOperands) {
		// git hashes them, since it may convert line ends first.
		hashes, err := r.line(append([]string{"hash-object", "--"}, names...)...)
		if err != nil {
			return nil, err
		}
		for i, hash := range strings.Fields(hashes) {
			if file := files[names[i]]; hash == file.staged {
				delete(files, names[i])
			} else {
				files[names[i]] = flaggedFile{staged: file.staged, onDisk: hash}
			}
		}
	}
	return files, nil
}

// differingFromDisk is differing for a tree, or else the staging area, against the working tree, flagged files included.
func (r repository) differingFromDisk(tree ...string) (map[string]blob, error) {
	blobs, err := r.differing(tree...)
	if err != nil {
		return nil, err
	}
	for name, file := range r.flags {
		if file.isLeftOut {
			continue
		}
		if _, differs := blobs[name]; !differs {
			blobs[name] = blob{id: file.staged}
		}
		if blobs[name].id == file.onDisk {
			delete(blobs, name)
		}
	}
	return blobs, nil
}

// addLeftOut gives each side the changed files that are left out of the working tree, where it has no other version of them.
func (r repository) addLeftOut(paths []string, sides ...version) error {
	for _, side := range sides {
		blobs := map[string]blob{}
		for _, name := range paths {
			if _, isReplaced := side.files[name]; !isReplaced && r.flags[name].isLeftOut {
				blobs[name] = blob{id: r.flags[name].staged}
			}
		}
		if err := r.load(side, blobs); err != nil {
			return err
		}
	}
	return nil
}
