package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var built struct {
	once      sync.Once
	dir, path string
	err       error
}

// Main runs a package's tests, then removes the binary that they built. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(built.dir) // it is in temp, so a failure leaves only litter
}

// Binary returns the program under test: $KALO_BIN, or else one that it builds on first use.
func Binary(t testing.TB) string {
	t.Helper()
	built.once.Do(func() { built.path, built.err = build() })
	if built.err != nil {
		t.Fatal(built.err)
	}
	return built.path
}

func build() (path string, err error) {
	if path = os.Getenv("KALO_BIN"); path != "" {
		return filepath.Abs(path)
	}
	if built.dir, err = os.MkdirTemp("", "kalo-bin-"); err != nil {
		return "", err
	}
	if err := Build(built.dir); err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(built.dir, "kalo"))
}

// Build compiles the program into a file or a folder. The flags of go build win over the usual ones.
func Build(to string, flags ...string) error {
	usual := []string{"build", "-buildvcs=false", "-tags=grpcnotrace", "-ldflags=-s -w", "-o", to}
	if _, err := runGo(append(append(usual, flags...), "kalo/cmd/kalo")...); err != nil {
		return err
	}
	return dependOnSources()
}

// Overlay returns the flag that has go compile each file as the one that it maps
// to, or without it if that is "". It keeps its list in dir.
func Overlay(dir string, replace map[string]string) (flag string, err error) {
	list, _ := json.Marshal(map[string]any{"Replace": replace}) // they are all strings
	file := filepath.Join(dir, "overlay.json")
	return "-overlay=" + file, os.WriteFile(file, list, 0o600)
}

// dependOnSources reads the program's folders. go test cannot see what a child
// process reads, and would otherwise reuse a pass after the program had changed.
func dependOnSources() error {
	dirs, err := runGo("list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "kalo/cmd/kalo")
	if err != nil {
		return err
	}
	for dir := range strings.Lines(dirs) {
		if _, err := os.ReadDir(strings.TrimSpace(dir)); err != nil {
			return err
		}
	}
	return nil
}

func runGo(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return string(out), nil
}
