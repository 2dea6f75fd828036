package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/workspace"
)

// sortedUnseen puts the files that were not read first, and drops repeats.
func sortedUnseen(files []workspace.Unseen) []workspace.Unseen {
	return slices.Compact(slices.SortedFunc(slices.Values(files), func(a, b workspace.Unseen) int {
		return cmp.Or(cmp.Compare(b.Error, a.Error), cmp.Compare(a.Path, b.Path))
	}))
}

// UnseenRemedies says, for each reason, which unseen files could matter and what would settle that.
func (v *View) UnseenRemedies(files []workspace.Unseen) (all []Remedy) {
	const mostNamed = 3
	files = sortedUnseen(files)
	for _, reason := range []string{workspace.OutsideCheckout, workspace.AbsentSubmodule, workspace.NestedRepository, workspace.Excluded} {
		var paths, places, words, quoted []string
		for _, file := range files {
			if file.Reason != reason {
				continue
			}
			if paths, places = append(paths, file.Path), append(places, file.Place); file.Error != "" {
				paths[len(paths)-1] += " (not read: " + file.Error + ")"
			}
		}
		if paths == nil {
			continue
		}
		for _, place := range lists.SortedSet(places) {
			if words = append(words, textfile.ShellWord(place)); !strings.Contains(place, "/") {
				place = "/" + place // or else it would match at any depth
			}
			quoted = append(quoted, strconv.Quote(place))
		}
		named := english.JoinSome(paths, mostNamed)
		if len(files) > LongestList && !v.options.Verbose && len(paths) > mostNamed {
			named = strings.Join(paths[:mostNamed], ", ") + " and more"
		}
		operands, include := strings.Join(words, " "), "read it, or index it with include = ["+strings.Join(quoted, ", ")+"] in [tool.codemap]"
		var state, fix string
		switch {
		case reason == workspace.OutsideCheckout && v.Index.Snapshot.Git.Sparse:
			state, fix = "outside the sparse checkout", "run `git sparse-checkout add "+operands+"`"
		case reason == workspace.OutsideCheckout:
			state, fix = "marked skip-worktree and not on disk", "run `git checkout-index --ignore-skip-worktree-bits -- "+missingOperands(files)+"`"
		case reason == workspace.AbsentSubmodule:
			state, fix = "in a submodule that is not checked out", "run `git submodule update --init -- "+operands+"`"
		case reason == workspace.NestedRepository:
			state, fix = "in a nested repository", include
		default:
			state, fix = "excluded", include
		}
		all = append(all, Remedy{Reason: reason, Remedy: fmt.Sprintf("%s, %s, could matter; %s; if it never matters, list it in [tool.codemap] unrelated", named, state, fix)})
	}
	return all
}

// missingOperands names the absent files themselves, for a command that takes no folder.
func missingOperands(files []workspace.Unseen) string {
	var paths []string
	for _, file := range files {
		if file.Reason == workspace.OutsideCheckout {
			paths = append(paths, file.Path)
		}
	}
	return textfile.ShellLine(paths)
}

// OnlyRepositories returns what to tell someone who asks in a folder that holds only repositories, or else "".
func (v *View) OnlyRepositories() string {
	if listing := v.Index.Snapshot; listing.OnlyRepositories {
		return fmt.Sprintf("this folder holds only repositories (%s), and they are not indexed; ask inside one, pass --root %s, or name them in [tool.codemap] include",
			english.JoinSome(listing.Repositories, 5), textfile.ShellWord(v.Tree.Abs(listing.Repositories[0])))
	}
	return ""
}
