package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/base/textfile"
)

// SitePackages returns the real folders that an environment's packages are installed in, in the order of sys.path.
// It notes in seen, which may be nil, what the answer depends on.
func SitePackages(prefix string, seen *Observer) []string {
	settings := map[string]string{}
	content, _ := seen.Read(filepath.Join(prefix, "pyvenv.cfg"), MaxConfigSize)
	for _, line := range textfile.Lines(content) {
		if key, value, ok := strings.Cut(line, "="); ok {
			settings[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	version := versionOf(cmp.Or(settings["version_info"], settings["version"]))
	sites := sitesBelow(prefix, version, seen)
	if sites == nil && version != 0 {
		sites = sitesBelow(prefix, 0, seen)
	}
	if home := settings["home"]; sites != nil && strings.EqualFold(settings["include-system-site-packages"], "true") && filepath.IsAbs(home) {
		// home holds the interpreter: it is the base's bin folder, or on Windows the base itself.
		if home = filepath.Clean(home); filepath.Base(home) == "bin" {
			home = filepath.Dir(home)
		}
		sites = append(sites, sitesBelow(cmp.Or(settings["base-prefix"], home), version, seen)...)
	}
	var real []string
	for _, site := range sites {
		if site, err := filepath.EvalSymlinks(site); err == nil && !slices.Contains(real, site) {
			real = append(real, site)
		}
	}
	return real
}

// sitesBelow finds the folders of one version of Python, or of the newest if that is 0.
func sitesBelow(prefix string, wanted int, seen *Observer) (sites []string) {
	byVersion, newest := map[int][]string{}, 0
	holds := func(dir, name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && info.IsDir()
	}
	// Debian has dist-packages, and installs with pip below local. Fedora keeps compiled packages in lib64.
	for _, lib := range []string{"local/lib64", "local/lib", "lib64", "lib"} {
		if lib = filepath.Join(prefix, lib); !holds(lib, ".") {
			continue
		}
		for _, entry := range seen.List(lib) {
			number, isPython := strings.CutPrefix(entry.Name(), "python")
			if !isPython {
				number, isPython = strings.CutPrefix(entry.Name(), "pypy")
			}
			for _, name := range []string{"site-packages", "dist-packages"} {
				if dir, version := filepath.Join(lib, entry.Name()), versionOf(number); isPython && holds(dir, name) {
					byVersion[version], newest = append(byVersion[version], filepath.Join(dir, name)), max(newest, version)
				}
			}
		}
	}
	if wanted == 0 {
		wanted = newest
	}
	sites = slices.Concat(byVersion[wanted], byVersion[versionOf("3")])
	for _, dir := range []string{filepath.Join(prefix, "Lib"), prefix} { // Windows, and PyPy before 3.8
		if sites == nil && holds(dir, "site-packages") {
			sites = []string{filepath.Join(dir, "site-packages")}
		}
	}
	return sites
}

// versionOf turns "3.13.1" or "3.13t" into 3013.
func versionOf(text string) int {
	major, rest, _ := strings.Cut(text, ".")
	minor, _, _ := strings.Cut(rest, ".")
	high, _ := strconv.Atoi(major)
	low, _ := strconv.Atoi(strings.TrimRight(minor, "td"))
	return 1000*high + low
}
