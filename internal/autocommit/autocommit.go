// Package autocommit commits the files of a turn to the user's repository.
//
// A sandboxed command may have written to .git, so no program that the
// repository names is run: no hook, filter, file monitor, signer or transport.
package autocommit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kalo/internal/fault"
)

// Commit commits exactly these files, which are relative to the workspace or
// absolute, and leaves whatever else is staged alone. Ignored files, files
// outside the workspace and files of nested repositories are left out. The hash
// is empty if that leaves nothing to commit. env is the whole environment of git.
func Commit(ctx context.Context, workspace string, paths []string, message string, env []string) (hash string, err error) {
	r := &repo{dir: workspace, env: env}
	if err := r.prepare(ctx); err != nil {
		return "", err
	}
	files, err := r.eligible(ctx, paths)
	if err != nil || len(files) == 0 {
		return "", err
	}
	if err := r.refuseFiltered(ctx, files); err != nil {
		return "", err
	}
	return r.commit(ctx, files, message)
}

type repo struct {
	dir     string
	env     []string
	gitDir  string
	filters []string // the names of the configured filters
}

// prepare finds the repository and switches off the programs that it names.
func (r *repo) prepare(ctx context.Context) error {
	settings := [][2]string{
		{"core.hooksPath", os.DevNull},
		{"core.fsmonitor", "false"},
		{"core.splitIndex", "false"},
		{"commit.gpgSign", "false"},
	}
	r.env = append(slices.Clip(r.env), "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	out, err := r.git(ctx, "", "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	r.gitDir = out
	for _, marker := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		if _, err := os.Lstat(filepath.Join(r.gitDir, marker)); err == nil {
			return fault.Conflict.Errorf("a merge, rebase, revert or cherry-pick is under way in %s; finish it, then commit by hand", r.dir)
		}
	}
	if out, err = r.git(ctx, "", "config", "--list", "--name-only", "-z"); err != nil {
		return err
	}
	for _, key := range fields(out) {
		section, rest, _ := strings.Cut(key, ".")
		dot := strings.LastIndex(rest, ".")
		if dot < 0 {
			continue
		}
		switch name := section + "." + rest[:dot]; section {
		case "filter":
			r.filters = append(r.filters, rest[:dot])
			settings = append(settings, [][2]string{{name + ".clean", ""}, {name + ".smudge", ""}, {name + ".process", ""}, {name + ".required", "false"}}...)
		case "hook":
			settings = append(settings, [2]string{name + ".enabled", "false"})
		}
	}
	// Unlike -c, the environment can carry a key with "=" in it.
	r.env = append(r.env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)))
	for i, s := range settings {
		r.env = append(r.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s[1]))
	}
	if out, _ := r.git(ctx, "", "config", "core.hooksPath"); out != os.DevNull {
		return fault.Unavailable.Errorf("auto-commit needs git 2.31 or later; upgrade git")
	}
	return nil
}

// eligible returns the paths that belong in the commit, in git's form.
func (r *repo) eligible(ctx context.Context, paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if rel, err := filepath.Rel(r.dir, path); err == nil && filepath.IsAbs(path) {
			path = rel
		}
		if filepath.IsLocal(path) && !r.foreign(path) {
			// The prefix keeps a leading colon from being read as pathspec magic.
			files = append(files, "./"+filepath.ToSlash(filepath.Clean(path)))
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	out, err := r.git(ctx, list(files), "check-ignore", "-z", "--stdin")
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return nil, err // 1 only says that none is ignored
	}
	ignored := map[string]bool{}
	for _, file := range fields(out) {
		ignored[file] = true
	}
	return slices.DeleteFunc(files, func(file string) bool { return ignored[file] }), nil
}

// foreign reports whether path is behind a link or in another repository.
func (r *repo) foreign(path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(r.dir, path, ".git")); err == nil || strings.EqualFold(filepath.Base(path), ".git") {
			return true
		}
		parent := filepath.Dir(path)
		if info, err := os.Lstat(filepath.Join(r.dir, parent)); err == nil && parent != "." && info.Mode()&os.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

// refuseFiltered fails if a file needs a filter. Committing it unfiltered
// would put the plain text of an encrypted file, or an LFS file, in history.
func (r *repo) refuseFiltered(ctx context.Context, files []string) error {
	out, err := r.git(ctx, list(files), "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return err
	}
	for row := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(row) == 3 && slices.Contains(r.filters, row[2]) {
			return fault.Conflict.Errorf("%s needs the git filter %q, which auto-commit does not run; commit by hand", strings.TrimPrefix(row[0], "./"), row[2])
		}
	}
	return nil
}

// commit builds the commit in an index of its own, so the user's stays out of it.
func (r *repo) commit(ctx context.Context, files []string, message string) (string, error) {
	temp, err := os.MkdirTemp("", "kalo-commit-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	own := &repo{dir: r.dir, env: append(slices.Clip(r.env), "GIT_INDEX_FILE="+filepath.Join(temp, "index"))}

	var parent []string
	head, err := r.git(ctx, "", "rev-parse", "--quiet", "--verify", "HEAD")
	if err == nil { // else this is the branch's first commit
		parent = []string{"-p", head}
		if _, err := own.git(ctx, "", "read-tree", head); err != nil {
			return "", err
		}
	}
	before, err := own.git(ctx, "", "write-tree")
	if err != nil {
		return "", err
	}
	if err := own.stage(ctx, files); err != nil {
		return "", err
	}
	tree, err := own.git(ctx, "", "write-tree")
	if err != nil || tree == before {
		return "", err
	}
	hash, err := r.git(ctx, strings.TrimSpace(message)+"\n", append([]string{"commit-tree", tree}, parent...)...)
	if err != nil {
		return "", err
	}
	// Staging comes first: were it to fail after the branch had moved, the
	// user's next commit would revert this one.
	ctx = context.WithoutCancel(ctx)
	if err := r.stage(ctx, files); err != nil {
		return "", err
	}
	if _, err := r.git(ctx, "", "update-ref", "-m", "commit: auto-commit", "HEAD", hash, head); err != nil {
		return "", err
	}
	return hash, nil
}

func (r *repo) stage(ctx context.Context, files []string) error {
	_, err := r.git(ctx, list(files), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

func (r *repo) git(ctx context.Context, stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.dir, r.env, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %s (%w)", args[0], r.dir, strings.Join(strings.Fields(stderr.String()), " "), err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

func list(files []string) string { return strings.Join(files, "\x00") + "\x00" }

func fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
