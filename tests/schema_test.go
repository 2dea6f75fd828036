package tests

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var (
	compiler      = jsonschema.NewCompiler()
	compilerMutex sync.Mutex
)

func schemaPath(name string) string { return filepath.Join("..", "schemas", name+".json") }

func validate(name string, value any) error {
	compilerMutex.Lock()
	defer compilerMutex.Unlock()
	schema, err := compiler.Compile(schemaPath(name))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// validateOutput picks the schema for one JSON value that a command line printed.
func validateOutput(binary string, args []string, value any) error {
	if binary == "scan-index" && slices.Contains(args, "library") {
		return validate("scan-index/library", value)
	}
	if binary == "scan-index" && slices.Contains(args, "outline") {
		return validate("scan-index/outline", value)
	} else if binary == "scan-index" {
		return validate("scan-index/report", value)
	}
	switch binary {
	case "codemap-integrate":
		return validate(binary+"/"+cmp.Or(map[string]string{"plan": "saved", "audit": "audit", "demo": "demo"}[args[0]], "outcome"), value)
	case "codemap-debrief":
		return validate(binary+"/"+cmp.Or(map[string]string{"tax": "tax", "hot": "hot"}[args[0]], "report"), value)
	}
	if fields := value.(map[string]any); binary == "codemap-rename" {
		switch {
		case fields["error"] != nil:
			return validate("scan-query/error", value)
		case fields["recovered"] != nil:
			return validate("codemap-rename/recover", value)
		case fields["undone"] != nil:
			return validate("codemap-rename/undo", value)
		}
		return validate("codemap-rename/plan", value)
	}
	aliases := map[string]string{"callers": "fn-rdeps", "callees": "fn-deps", "importers": "rdeps", "imports": "deps", "uses": "refs", "tests": "test-impact"}
	for i, arg := range args {
		if i > 0 && args[i-1] == "--root" {
			continue
		}
		arg = cmp.Or(aliases[arg], arg)
		if _, err := os.Stat(schemaPath("scan-query/" + arg + ".record")); err == nil {
			return validateAnswer(arg, arg == "dump" || slices.Contains(args, "jsonl"), value.(map[string]any))
		}
	}
	return fmt.Errorf("no schema for %v", args)
}

func validateAnswer(command string, isRecord bool, answer map[string]any) error {
	switch {
	case answer["error"] != nil && answer["ok"] == nil:
		return validate("scan-query/error", answer)
	case isRecord:
		return validate("scan-query/"+command+".record", answer)
	}
	items, _ := answer["batch"].([]any)
	for _, item := range items {
		fields := item.(map[string]any)
		if result, ok := fields["result"].(map[string]any); ok {
			if err := validateAnswer(fields["cmd"].(string), false, result); err != nil {
				return err
			}
		}
	}
	return validate("scan-query/"+command, answer)
}
