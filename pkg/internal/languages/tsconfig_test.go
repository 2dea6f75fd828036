package languages

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/pkg/internal/index"
)

// bound returns the file that an import in app/src/main.ts means, or "".
func bound(manifests map[string]string, written string) string {
	paths := append(slices.Collect(maps.Keys(manifests)), "app/src/main.ts", "app/src/lib/x.ts", "app/lib/x.ts", "lib/x.ts", "other/x.ts")
	slices.Sort(paths)
	l := NewLinker(paths, make([]index.Source, len(paths)), func(file string) string { return manifests[file] })
	source := index.Source{Statements: []index.Statement{{Text: `import "` + written + `"`}}}
	if files := l.Link(l.ids["app/src/main.ts"], &source)[0].Files; files != nil {
		return paths[files[0]]
	}
	return ""
}

func TestScriptConfigs(t *testing.T) {
	type files = map[string]string
	const toLib, toOther = `{"compilerOptions": {"paths": {"#/*": ["./lib/*"]}}}`, `{"compilerOptions": {"paths": {"#/*": ["./other/*"]}}}`
	for _, c := range []struct {
		rule, want string
		manifests  files
	}{
		{"inherited paths start from the file that sets them", "lib/x.ts", files{"base.json": toLib, "app/tsconfig.json": `{"extends": "../base"}`}},
		{"unless there is a baseUrl", "app/lib/x.ts", files{"base.json": toLib, "app/tsconfig.json": `{"extends": "../base.json", "compilerOptions": {"baseUrl": "."}}`}},
		{"null takes a baseUrl back", "app/lib/x.ts", files{
			"base.json": `{"compilerOptions": {"baseUrl": "."}}`, "app/tsconfig.json": `{"extends": "../base", "compilerOptions": {"baseUrl": null, "paths": {"#/*": ["./lib/*"]}}}`,
		}},
		{"the last of a list wins", "other/x.ts", files{"a.json": toLib, "b.json": toOther, "app/tsconfig.json": `{"extends": ["../a", "../b"]}`}},
		{"paths are replaced whole", "", files{"base.json": toLib, "app/tsconfig.json": `{"extends": "../base", "compilerOptions": {"paths": {}}}`}},
		{"a cycle ends", "lib/x.ts", files{
			"a.json": `{"extends": "./app/tsconfig.json", "compilerOptions": {"paths": {"#/*": ["./lib/*"]}}}`, "app/tsconfig.json": `{"extends": "../a", "references": [{"path": "."}]}`,
		}},
		{"comments and trailing commas", "lib/x.ts", files{"tsconfig.json": "{/* \"paths\": {} */\"compilerOptions\": {\"paths\": {\"#/*\": [\"./lib/*\",],},},} // end"}},
		{"configDir", "app/lib/x.ts", files{"base.json": `{"compilerOptions": {"paths": {"#/*": ["${configDir}/lib/*"]}}}`, "app/tsconfig.json": `{"extends": "../base"}`}},
		{"a file of a workspace package", "lib/x.ts", files{
			"kit/package.json": `{"author": {"name": "me"}, "name": "@a/kit"}`, "kit/web.json": `{"extends": "../base"}`, "base.json": toLib, "app/tsconfig.json": `{"extends": "@a/kit/web.json"}`,
		}},
		{"its exports", "lib/x.ts", files{
			"package.json": `{"name": "kit", "exports": {"./web": {"require": "./base.json"}}}`, "base.json": toLib, "app/tsconfig.json": `{"extends": "kit/web"}`,
		}},
		{"its tsconfig field", "lib/x.ts", files{"package.json": `{"name": "kit", "tsconfig": "base.json"}`, "base.json": toLib, "app/tsconfig.json": `{"extends": "kit"}`}},
		{"the reference that includes the file", "other/x.ts", files{
			"tsconfig.json": `{"files": [], "references": [{"path": "./node.json"}, {"path": "./web.json"}]}`, "a.json": toLib, "b.json": toOther,
			"node.json": `{"extends": "./a", "include": ["**/*.ts"], "exclude": ["app"]}`, "web.json": `{"extends": "./b", "include": ["app/*/*"]}`,
		}},
		{"the longest prefix, and its first target that exists", "other/x.ts", files{
			"tsconfig.json": `{"compilerOptions": {"paths": {"#*": ["./lib/*"], "#/*": ["./none/*", "./other/*"]}}}`,
		}},
		{"a star in the middle", "lib/x.ts", files{"tsconfig.json": `{"compilerOptions": {"paths": {"*/x": ["./lib/x.ts"]}}}`}},
		{"a broken file says nothing", "", files{"tsconfig.json": `{"extends": 1, "compilerOptions": [`}},
	} {
		t.Run(c.rule, func(t *testing.T) { assert.Equal(t, c.want, bound(c.manifests, "#/x")) })
	}
}

func TestUsualAliases(t *testing.T) {
	inPackage := map[string]string{"app/package.json": "{}"}
	assert.Equal(t, "app/src/lib/x.ts", bound(inPackage, "$lib/x"))
	assert.Equal(t, "app/src/lib/x.ts", bound(inPackage, "@/lib/x?worker"))
	assert.Empty(t, bound(inPackage, "lib/x"))
}

func FuzzScriptConfig(f *testing.F) {
	f.Add(`{"extends": ["./tsconfig", "a/b"], "references": [{"path": "."}], "include": ["**"], "compilerOptions": {"baseUrl": ".", "paths": {"*": ["*"]}}}`, "a/b")
	f.Add(`{"name": "a", "exports": {"./*": {"import": ["./*.ts"]}}}`, "a/b")
	f.Fuzz(func(_ *testing.T, text, written string) {
		paths := []string{"a.ts", "package.json", "tsconfig.json"}
		NewLinker(paths, make([]index.Source, len(paths)), func(string) string { return text }).Link(0, &index.Source{Statements: []index.Statement{{Text: `"` + written + `"`}}})
	})
}
