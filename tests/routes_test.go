package tests

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/tests/testenv"
)

func TestRoutesEqualTheFrameworks(t *testing.T) {
	for sample, needs := range map[string]string{"django": "rest_framework", "flask": "flask", "fastapi": "fastapi"} {
		t.Run(sample, func(t *testing.T) {
			python := testenv.Python(t, needs)
			testenv.Isolate(t)
			c := exec.Command(python, "-B", "measure/routes.py", sample)
			c.Env = append(os.Environ(), "PATH="+binDir+string(os.PathListSeparator)+os.Getenv("PATH"))
			assert.Contains(t, output(t, c), `"named": 1.0, "exact": 1.0, "extra": 0, "marked": 0, "urls": 1.0`)
		})
	}
}
