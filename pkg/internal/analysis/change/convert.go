package change

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/workspace"
)

// withoutFilters returns the variables that keep git from running any filter or hook of a repository, since those may be
// the project's code. Even "git diff" runs them, for a file whose stamp has changed. config must be "git config" in that repository.
func withoutFilters(config *exec.Cmd) (env []string) {
	config.Args = append(config.Args, "-z", "--name-only", "--get-regexp", `^filter\.`)
	keys, _ := config.Output() // it fails if there are none
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	set := func(key, value string) {
		env = append(env, "GIT_CONFIG_KEY_"+strconv.Itoa(count)+"="+key, "GIT_CONFIG_VALUE_"+strconv.Itoa(count)+"="+value)
		count++
	}
	set("core.hooksPath", os.DevNull)
	for key := range strings.SplitSeq(string(keys), "\x00") {
		if key != "" {
			set(key, "") // which also turns "required" off
		}
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}

// convert turns blobs into what a checkout would write, where git's own conversions change more than the line ends.
func (r repository) convert(overlay workspace.Overlay, files []string, blobs map[string]blob) error {
	out, err := r.git(strings.Join(files, "\x00"), "check-attr", "-z", "--stdin", "working-tree-encoding", "ident")
	var converted []string
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		file, attribute, value := fields[0], fields[1], fields[2]
		if value != "unspecified" && value != "unset" && !blobs[file].isLink && (attribute != "ident" || strings.Contains(string(overlay[file]), "$Id")) {
			converted = append(converted, file)
		}
	}
	if err != nil || converted == nil {
		return err
	}
	prefix, err := r.git("", "rev-parse", "--show-prefix")
	// One at a time, since with --batch git gives the size from before the conversion.
	for _, file := range slices.Compact(converted) {
		if err == nil {
			overlay[file], err = r.git("", "cat-file", "--filters", "--path="+strings.TrimSuffix(string(prefix), "\n")+file, blobs[file].id)
		}
	}
	return err
}
