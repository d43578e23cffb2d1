package autocommit

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kalo/internal/fault"
)

type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T) project {
	p := project{t, t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}}
	p.git("init", "-q")
	p.git("config", "user.name", "Test")
	p.git("config", "user.email", "test@example.com")
	return p
}

func (p project) git(args ...string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "git", append([]string{"-c", "core.quotePath=false"}, args...)...)
	cmd.Dir, cmd.Env = p.dir, p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

func (p project) write(content string, names ...string) {
	for _, name := range names {
		path := filepath.Join(p.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
			p.Fatal(err)
		}
	}
}

func (p project) commit(paths ...string) string {
	p.Helper()
	hash, err := Commit(p.Context(), p.dir, paths, "--amend $(x)", p.env)
	if err != nil {
		p.Fatal(err)
	}
	return hash
}

func (p project) want(want string, args ...string) {
	p.Helper()
	if got := p.git(args...); got != want {
		p.Errorf("git %v = %q, want %q", args, got, want)
	}
}

func TestCommitsExactlyTheGivenFiles(t *testing.T) {
	p := newProject(t)
	p.write("*.log\n", ".gitignore", "changed", "deleted", "staged")
	p.commit(".gitignore", "changed", "deleted", "staged")
	p.write("new", "changed", "staged", "-新 [a].txt", "-新 a.txt", "x.log", "nested/.git/HEAD", "nested/f")
	p.git("add", "staged")
	if err := os.Remove(filepath.Join(p.dir, "deleted")); err != nil {
		t.Fatal(err)
	}
	hash := p.commit(filepath.Join(p.dir, "changed"), "deleted", "-新 [a].txt", "x.log", "never", ":(glob)*", "../outside", t.TempDir(), "nested/f")
	p.want(hash+" --amend $(x)\n\nA\t-新 [a].txt\nM\tchanged\nD\tdeleted", "show", "--name-status", "--format=%H %s")
	p.want("M  staged", "status", "--short", "--untracked-files=no")
	if hash := p.commit("changed", "x.log"); hash != "" {
		t.Errorf("committed %s with nothing changed", hash)
	}
}

func TestAWorkspaceMayBeAFolderOfTheRepository(t *testing.T) {
	p := newProject(t)
	p.write("1", "top", "app/f")
	p.commit("top")
	p.dir = filepath.Join(p.dir, "app")
	p.commit("f")
	p.want("app/f\ntop", "ls-tree", "-r", "--name-only", "--full-tree", "HEAD")
}

func TestRunsNoProgramFromTheRepository(t *testing.T) {
	p := newProject(t)
	p.write("1", "other.bin")
	p.commit("other.bin")
	ran, program := filepath.Join(t.TempDir(), "ran"), filepath.ToSlash(filepath.Join(p.dir, ".git/hooks/pre-commit"))
	p.write("#!/bin/sh\necho $0 >> '"+ran+"'\n", ".git/hooks/pre-commit", ".git/hooks/post-commit", ".git/hooks/reference-transaction", ".git/hooks/post-index-change")
	for _, key := range []string{"core.fsmonitor", "gpg.program", "filter.a=b.c.clean", "filter.a=b.c.process"} {
		p.git("config", key, program)
	}
	p.git("config", "commit.gpgSign", "true")
	p.write("*.bin filter=a=b.c\n", ".gitattributes", "other.bin")
	if p.commit(".gitattributes") == "" {
		t.Error("nothing was committed")
	}
	if _, err := Commit(t.Context(), p.dir, []string{"other.bin"}, "m", p.env); !errors.Is(err, fault.Conflict) {
		t.Errorf("a file that needs a filter: %v, want a refusal", err)
	}
	if out, err := os.ReadFile(ran); err == nil {
		t.Errorf("git ran %s", out)
	}
}

func TestRefusesWhenItCannotCommit(t *testing.T) {
	for want, spoil := range map[string]func(p *project){
		"not a git repository": func(p *project) { p.dir = p.TempDir() },
		"is under way":         func(p *project) { p.write("0", ".git/MERGE_HEAD") },
		"index.lock":           func(p *project) { p.write("", ".git/index.lock") },
	} {
		p := newProject(t)
		spoil(&p)
		p.write("1", "f")
		if hash, err := Commit(t.Context(), p.dir, []string{"f"}, "m", p.env); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Commit = %q, %v; want %q", hash, err, want)
		}
	}
}
