//go:build unix

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kalo/e2e/harness"
)

// buildWithoutEvolver compiles the program as if the evolver's package, its
// files in cmd/kalo and the three lines that name them had been deleted.
func buildWithoutEvolver(t *testing.T) string {
	root, err := filepath.Abs("..")
	check(t, err)
	dir, replace := t.TempDir(), map[string]string{}
	for _, pattern := range []string{"actors/evolver/*.go", "actors/evolver/*/*.go", "cmd/kalo/evolve*.go", "cmd/kalo/worker*.go"} {
		files, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, file := range files {
			replace[file] = ""
		}
	}
	itsLines := regexp.MustCompile(`(?m)^\s*(a\.wireEvolution|evolveCommand|workerCommand)\(\),?$`)
	for _, name := range []string{"app.go", "main.go"} {
		file := filepath.Join(root, "cmd", "kalo", name)
		replace[file] = filepath.Join(dir, name)
		harness.WriteFile(t, replace[file], itsLines.ReplaceAllString(harness.ReadFile(t, file), ""))
	}
	overlay, err := harness.Overlay(dir, replace)
	check(t, err)
	program := filepath.Join(dir, "kalo")
	check(t, harness.Build(program, overlay))
	return program
}

func TestDeletingTheEvolverLeavesAWorkingProduct(t *testing.T) {
	mutate, mutating, _ := holding(1)
	r := newSearch(t, harness.Params{"budget": 2}, mutate)
	without := buildWithoutEvolver(t)

	// The home that it must open has a search in flight.
	r.Start()
	r.steer("start", harness.Params{"approve": r.digest()})
	harness.Await(r.Kalo, "the first mutation", mutating)
	r.Kill()

	r.Program = without
	r.Start()
	wantIn(t, harness.Answer(r.Ask("chat", "Hello")), "Heard: Hello")
	wantIn(t, resultOf(r.Kalo, "server.info", nil), `"problems":[]`)
	wantIn(t, r.Run("actors").Stdout, "session/chat")
	wantIn(t, r.Run("evolve").Stderr, "unknown command")
	if types := r.Run("rpc", "--types").Stdout; !strings.Contains(types, "job.run") || strings.Contains(types, "evolve.") {
		t.Error("the API should have lost the evolver's methods, and no others")
	}
	r.Stop()

	r.Program = ""
	r.Start()
	wantOutcomes(t, r.until("finished", 2), "finished", "0 1 2")
}
