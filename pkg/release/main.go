// Command release builds the archive and the wheel of one platform.
//
// Run it in the root of the repository. GOOS, GOARCH and CGO_ENABLED choose the platform, as for go build.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	out := flag.String("out", "dist", "write the archive and the wheel to `DIR`")
	built := flag.String("binaries", "", "pack the binaries in `DIR`, rather than build them")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*out, *built); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(out, binDir string) error {
	if _, err := os.Stat("cmd/scan-index"); err != nil {
		return fmt.Errorf("run this in the root of the repository: %w", err)
	}
	if binDir == "" {
		dir, err := os.MkdirTemp("", "codemap-release")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		if err := build(dir); err != nil {
			return err
		}
		binDir = dir
	}
	release, err := gather(binDir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	for _, pack := range []func() (file, error){release.archive, release.wheel} {
		packed, err := pack()
		if err != nil {
			return err
		}
		path := filepath.Join(out, packed.name)
		if err := os.WriteFile(path, packed.content, 0o666); err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

// build links the C library into scan-index alone, which has the grammars. The others start faster without it.
func build(dir string) error {
	commands, err := filepath.Glob("cmd/*")
	for _, command := range commands {
		if err != nil {
			break
		}
		var variables []string
		if filepath.Base(command) != "scan-index" {
			variables = []string{"CGO_ENABLED=0"}
		}
		_, err = goCommand(variables, "build", "-trimpath", "-ldflags=-s -w", "-o", dir, "./"+filepath.ToSlash(command))
	}
	return err
}

func goCommand(variables []string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), variables...), &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
