package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

// release is the folder of what one release stored. testdata/released/README.md describes it.
type release string

func (r release) path(name string) string { return filepath.Join(string(r), name) }

// forEachRelease runs a test for each release, with an empty home folder and today's binaries on PATH.
func forEachRelease(t *testing.T, test func(*testing.T, release)) {
	found, _ := filepath.Glob("testdata/released/*/schemas.jsonl")
	require.NotEmpty(t, found)
	for _, file := range found {
		dir, err := filepath.Abs(filepath.Dir(file))
		require.NoError(t, err)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			testenv.Isolate(t)
			t.Setenv("PATH", binDir+string(os.PathListSeparator)+os.Getenv("PATH"))
			test(t, release(dir))
		})
	}
}

// schemaPart is the part of a JSON Schema that says which keys, types and values exist.
type schemaPart struct {
	Ref                         string `json:"$ref"`
	Type, Const                 any
	Enum                        []any
	Properties                  map[string]*schemaPart
	Items, AdditionalProperties *schemaPart
	AnyOf                       []*schemaPart
}

// UnmarshalJSON also accepts the schemas true and false, which name no keys.
func (s *schemaPart) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return nil
	}
	type plain schemaPart
	return json.Unmarshal(text, (*plain)(s))
}

// types returns the allowed types in a form that can be compared.
func (s *schemaPart) types() string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(strings.Trim(fmt.Sprint(s.Type), "[]"))), " or ")
}

// schemaLosses lists what a released schema has and the current one lacks. at is the path of keys that leads to both.
func schemaLosses(at string, released, current *schemaPart) (losses []string) {
	if released == nil {
		return nil
	} else if current == nil {
		return []string{at + " is gone"}
	}
	if released.AnyOf != nil || current.AnyOf != nil {
		for _, branch := range released.branches() {
			var closest []string
			for i, candidate := range current.branches() {
				if lost := schemaLosses(at, branch, candidate); i == 0 || len(lost) < len(closest) {
					closest = lost
				}
			}
			losses = append(losses, closest...)
		}
		return losses
	}
	// Every schema file is compared, so it is enough that a reference still names the same one.
	if released.Ref != current.Ref {
		losses = append(losses, fmt.Sprintf("%s no longer refers to %q", at, released.Ref))
	}
	if released.Type != nil && released.types() != current.types() {
		losses = append(losses, fmt.Sprintf("%s was %s and is %s", at, released.types(), current.types()))
	}
	for _, value := range append(released.Enum, released.Const) {
		if value != nil && value != current.Const && !slices.Contains(current.Enum, value) {
			losses = append(losses, fmt.Sprintf("%s lost the value %v", at, value))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(released.Properties)) {
		losses = append(losses, schemaLosses(at+"."+key, released.Properties[key], current.Properties[key])...)
	}
	return slices.Concat(losses,
		schemaLosses(at+"[]", released.Items, current.Items),
		schemaLosses(at+".*", released.AdditionalProperties, current.AdditionalProperties))
}

func (s *schemaPart) branches() []*schemaPart {
	if s.AnyOf != nil {
		return s.AnyOf
	}
	return []*schemaPart{s}
}

func parseSchema(t *testing.T, text string) (schema *schemaPart) {
	require.NoError(t, json.Unmarshal([]byte(text), &schema))
	return schema
}

func TestReleasedSchemasOnlyGainKeys(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		stored, err := os.ReadFile(r.path("schemas.jsonl"))
		require.NoError(t, err)
		released := map[string]*schemaPart{}
		for _, line := range lines(string(stored)) {
			require.NoError(t, json.Unmarshal([]byte(line), &released))
		}
		for name, schema := range released {
			if current, err := os.ReadFile(path.Join("../schemas", name)); assert.NoError(t, err) {
				assert.Empty(t, schemaLosses(name+": ", schema, parseSchema(t, string(current))))
			}
		}
	})
}

func TestSchemaLosses(t *testing.T) {
	const released = `{"properties": {
		"version": {"const": 1},
		"rows": {"items": {"properties": {"kind": {"enum": ["a", "b"]}, "line": {"type": "integer"}}}},
		"counts": {"additionalProperties": {"type": ["null", "number"]}},
		"index": {"$ref": "block.json"},
		"record": {"anyOf": [{"properties": {"path": {}, "name": {}}}, {"properties": {"name": {}}}]}}}`
	for _, c := range []struct{ from, to, loss string }{
		{`"version"`, `"added": {}, "version"`, ""},
		{`"b"`, `"b", "c"`, ""},
		{`["null", "number"]`, `["number", "null"]`, ""},
		{`"line"`, `"row"`, ".rows[].line is gone"},
		{`"integer"`, `"string"`, ".rows[].line was integer and is string"},
		{`"a", "b"`, `"a"`, ".rows[].kind lost the value b"},
		{`1}`, `2}`, ".version lost the value 1"},
		{`["null", "number"]`, `"number"`, ".counts.* was null or number and is number"},
		{`block.json`, `other.json`, `.index no longer refers to "block.json"`},
		{`"path": {}, "name": {}`, `"path": {}`, ".record.name is gone"},
	} {
		require.Contains(t, released, c.from)
		current := parseSchema(t, strings.Replace(released, c.from, c.to, 1))
		assert.Equal(t, c.loss, strings.Join(schemaLosses("", parseSchema(t, released), current), "; "))
	}
}
