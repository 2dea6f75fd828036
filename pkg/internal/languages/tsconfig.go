package languages

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tailscale/hujson"
)

// scriptConfig is a tsconfig.json or the like, with all that it extends.
type scriptConfig struct {
	dir                              string
	baseURL, files, include, exclude pathSetting
	// aliases is the "paths" option, and aliasDir the folder of the file that sets it.
	aliases    map[string][]string
	aliasDir   string
	references []string // not inherited
}

// pathSetting is an option whose paths start from the folder of the file that sets it. dir is "" if no file does.
type pathSetting struct {
	dir     string
	written []string // nil where a file sets it to null
}

// decodeJSON reads JSON that may have comments and trailing commas. Whatever does not fit into is left out.
func decodeJSON(text string, into any) {
	if standard, err := hujson.Standardize([]byte(text + "\n")); err == nil {
		_ = json.Unmarshal(standard, into)
	}
}

// stringsOf returns a JSON string, or the strings of a list. It is nil for any other value.
func stringsOf(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		texts = []string{}
		for _, item := range value {
			texts = append(texts, stringsOf(item)...)
		}
	}
	return texts
}

// readScriptConfigs finds, for each folder with a tsconfig.json or jsconfig.json, that file and those that it references.
func (l *Linker) readScriptConfigs() {
	loaded := map[string]*scriptConfig{}
	for _, file := range l.paths {
		if name := path.Base(file); name != "tsconfig.json" && name != "jsconfig.json" {
			continue
		}
		dir, seen := path.Dir(file), map[string]bool{file: true}
		for queue := []string{file}; len(queue) > 0; queue = queue[1:] {
			config := l.scriptConfig(queue[0], loaded)
			l.scriptConfigs[dir] = append(l.scriptConfigs[dir], config)
			for _, referenced := range config.references {
				if !seen[referenced] {
					seen[referenced], queue = true, append(queue, referenced)
				}
			}
		}
	}
}

func (l *Linker) scriptConfig(file string, loaded map[string]*scriptConfig) *scriptConfig {
	if loaded[file] != nil {
		return loaded[file] // in a cycle it is still empty
	}
	config := &scriptConfig{dir: path.Dir(file)}
	loaded[file] = config
	var document map[string]any
	decodeJSON(l.manifest(file), &document)
	for _, written := range stringsOf(document["extends"]) {
		if base := l.extendedFile(config.dir, written); base != nil {
			config.inherit(l.scriptConfig(l.paths[base[0]], loaded))
		}
	}
	options, _ := document["compilerOptions"].(map[string]any)
	set := func(setting *pathSetting, table map[string]any, key string) {
		if value, isSet := table[key]; isSet {
			*setting = pathSetting{config.dir, stringsOf(value)}
		}
	}
	set(&config.baseURL, options, "baseUrl")
	set(&config.files, document, "files")
	set(&config.include, document, "include")
	set(&config.exclude, document, "exclude")
	if value, isSet := options["paths"]; isSet {
		aliases, _ := value.(map[string]any)
		config.aliases, config.aliasDir = map[string][]string{}, config.dir
		for pattern, targets := range aliases {
			config.aliases[pattern] = stringsOf(targets)
		}
	}
	references, _ := document["references"].([]any)
	for _, reference := range references {
		entry, _ := reference.(map[string]any)
		written, _ := entry["path"].(string)
		place := config.resolve(config.dir, written)
		if found := l.firstExisting(place, place+"/tsconfig.json"); found != nil {
			config.references = append(config.references, l.paths[found[0]])
		}
	}
	return config
}

// inherit takes over each option that base sets. An option is replaced whole, never merged.
func (c *scriptConfig) inherit(base *scriptConfig) {
	take := func(own *pathSetting, inherited pathSetting) {
		if inherited.dir != "" {
			*own = inherited
		}
	}
	take(&c.baseURL, base.baseURL)
	take(&c.files, base.files)
	take(&c.include, base.include)
	take(&c.exclude, base.exclude)
	if base.aliases != nil {
		c.aliases, c.aliasDir = base.aliases, base.aliasDir
	}
}

// extendedFile finds what an entry of "extends" names: a relative path, or a file of one of the project's packages.
func (l *Linker) extendedFile(dir, written string) []int {
	written = strings.ReplaceAll(written, `\`, "/")
	place, isOurs := path.Join(dir, written), strings.HasPrefix(written, ".")
	if _, linked, isInstalled := strings.Cut(written, "node_modules/"); isInstalled {
		written, isOurs = linked, false // a package of the workspace is installed as a link
	}
	if isOurs {
		return l.firstExisting(place, place+".json", place+"/tsconfig.json")
	}
	if place, isOurs = l.inUnit("package.json", written); !isOurs {
		return nil
	}
	candidates := l.exportedAs(written)
	if named := l.packages[place].TSConfig; named != "" {
		candidates = append(candidates, path.Join(place, named))
	}
	candidates = append(candidates, place, place+".json", place+"/tsconfig.json")
	return l.firstExisting(slices.DeleteFunc(candidates, func(file string) bool { return path.Ext(file) != ".json" })...)
}

// resolve turns a path that is written in a file of dir into a path from the root.
func (c *scriptConfig) resolve(dir, written string) string {
	if rest, isOwn := strings.CutPrefix(written, "${configDir}"); isOwn {
		dir, written = c.dir, rest
	}
	return path.Join(dir, strings.ReplaceAll(written, `\`, "/"))
}

// covers reports whether "files", "include" and "exclude" make a file part of the configuration's project.
func (c *scriptConfig) covers(file string) bool {
	matches := func(setting pathSetting) bool {
		return slices.ContainsFunc(setting.written, func(written string) bool {
			pattern := c.resolve(setting.dir, written)
			if wildcard := strings.IndexAny(pattern, "*?"); wildcard < 0 {
				return isWithin(pattern, file)
			} else if !strings.HasPrefix(file, pattern[:wildcard]) {
				return false
			}
			pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "[", `\[`), "{", `\{`)
			return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**/*", file)
		})
	}
	isIncluded := matches(c.include) || c.include.written == nil && c.files.written == nil && isWithin(c.dir, file)
	return matches(c.files) || isIncluded && !matches(c.exclude)
}

func isWithin(place, file string) bool {
	return place == "." || file == place || strings.HasPrefix(file, place+"/")
}

// configsFor returns the configurations that cover a file, nearest first. If none does, the file may still be compiled
// because another imports it, so those of the folders above it count.
func (l *Linker) configsFor(file string) []*scriptConfig {
	var covering, above []*scriptConfig
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		for _, config := range l.scriptConfigs[dir] {
			if config.covers(file) {
				covering = append(covering, config)
			} else if isWithin(config.dir, file) {
				above = append(above, config)
			}
		}
	}
	if covering == nil {
		return above
	}
	return covering
}

// places returns the paths that an import which is not relative may mean, in the order in which they are tried.
func (c *scriptConfig) places(written string) (places []string) {
	base, hasBase := c.aliasDir, len(c.baseURL.written) > 0
	if hasBase {
		base = c.resolve(c.baseURL.dir, c.baseURL.written[0])
	}
	targets, star, isAliased := bestMatch(c.aliases, written)
	for _, target := range targets {
		places = append(places, c.resolve(base, strings.Replace(target, "*", star, 1)))
	}
	if hasBase && !isAliased {
		places = append(places, path.Join(base, written))
	}
	return places
}

// bestMatch looks a name up among patterns with at most one "*". The name itself wins, and else the longest text before
// the "*". star is what that stands for.
func bestMatch[T any](patterns map[string]T, name string) (value T, star string, ok bool) {
	if value, ok = patterns[name]; ok {
		return value, "", true
	}
	best := ""
	for pattern := range patterns {
		prefix, suffix, isPattern := strings.Cut(pattern, "*")
		rest, starts := strings.CutPrefix(name, prefix)
		rest, ends := strings.CutSuffix(rest, suffix)
		if longest := strings.IndexByte(best, '*'); isPattern && starts && ends && (len(prefix) > longest || len(prefix) == longest && pattern > best) {
			best, star = pattern, rest
		}
	}
	return patterns[best], star, best != ""
}
