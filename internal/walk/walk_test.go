//go:build unix

package walk

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, root, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
	must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
}

func listed(t *testing.T, root string, opts Options) []string {
	t.Helper()
	var names []string
	must(t, Files(t.Context(), root, opts, func(name string, _ fs.DirEntry) error {
		names = append(names, name)
		return nil
	}))
	slices.Sort(names)
	return names
}

func git(t *testing.T, folder string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "core.ignorecase=false"}, args...)...)
	cmd.Dir, cmd.Env = folder, []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + folder, "PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	must(t, err)
	return string(out)
}

func TestAgreesWithGit(t *testing.T) {
	root := t.TempDir()
	git(t, root, "init", "-q")
	for _, folder := range []string{"", "a/", "a/b/", "a/b/c/", "b/", "b/a/", "文档/"} {
		for _, name := range []string{"x.go", "x.log", "keep.log", "n1", "#h", "!e", "sp ", "{p,q}", "p", "]", "build", "中.md"} {
			write(t, root, folder+name, "")
		}
	}
	must(t, os.Symlink("a", filepath.Join(root, "c")))
	patterns := []string{
		"*.log", "keep.log", "/x.go", "a", "a/", "/b", "b/", "c/", "a/b", "a/*", "a/**", "a/**/", "**/b", "**/b/x.go", "a/**/x.go", "*/x.go",
		"*", "*/", "**", "/*", "x.*", "n?", "n[0-9]", "n[!0-9]", "n[[:digit:]]", "[]]", "#h", `\#h`, `\!e`, `sp\ `, "sp ", "p  ", "{p,q}",
		"build/", "build", "文档/", "中.*", "x**", "a/***/p", "[", `p\`, "", "/", "a/b/**/*.log", "**/a/**",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rules := map[string]string{}
		for _, file := range []string{".gitignore", "a/.gitignore", ".git/info/exclude"} {
			rules[file] = []string{"", "\uFEFF"}[random.IntN(2)]
			for range random.IntN(4) {
				rules[file] += []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + []string{"\n", "\r\n"}[random.IntN(2)]
			}
			write(t, root, file, rules[file])
		}
		for _, start := range []string{root, filepath.Join(root, "a", "b")} {
			want := strings.FieldsFunc(git(t, start, "ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
			slices.Sort(want)
			if start != root && len(want) == 0 {
				continue // an ignored root is walked all the same
			}
			if got := listed(t, start, Options{}); !slices.Equal(got, want) {
				t.Fatalf("in %s under %q\n got %q\nwant %q", start, rules, got, want)
			}
		}
	}
}

func TestFiles(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, content := range map[string]string{
		".gitignore": "*.log\nout/\n", "src/a.go": "", "src/a.log": "", "out/b.js": "",
		"inner/.git/info/exclude": "mine", "inner/mine": "", "inner/c.log": "",
		"tree/.git": "gitdir: ../inner/.git/worktrees/t\n", "inner/.git/worktrees/t/commondir": "../..\n", "tree/mine": "", "tree/d": "",
	} {
		write(t, root, name, content)
	}
	tests := []struct {
		name, start string
		opts        Options
		want        string
	}{
		{"rules from above apply up to Top", "src", Options{Top: root}, "a.go"},
		{"without Top or a repository they do not", "src", Options{}, "a.go a.log"},
		{"an ignored folder is walked when asked for", "out", Options{Top: root}, "b.js"},
		{"Ignored lists everything", "src", Options{Top: root, Ignored: true}, "a.go a.log"},
		{"a nested repository has its own rules", "", Options{Enter: func(path string) bool { return path == "inner" }}, ".gitignore inner/c.log"},
		{"a worktree shares its repository's excludes", "tree", Options{}, "d"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := strings.Join(listed(t, filepath.Join(root, tt.start), tt.opts), " "); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestAWalkCanBeEnded(t *testing.T) {
	root := t.TempDir()
	write(t, root, "a", "")
	write(t, root, "b", "")
	visits := 0
	stop := func(string, fs.DirEntry) error { visits++; return fs.SkipAll }
	if err := Files(t.Context(), root, Options{}, stop); err != nil || visits != 1 {
		t.Errorf("SkipAll gave %v after %d visits", err, visits)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Files(ctx, root, Options{}, stop); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled walk gave %v", err)
	}
}

func TestTrackedFilesAreNeverIgnored(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	git(t, root, "init", "-q")
	tracked := []string{"a.log", "out/deep/" + strings.Repeat("长", 60), "out/keep.sh", "z.log"}
	hidden := []string{"a.log.log", "out/deep/made", "out/keep", "out/other/made"}
	for _, name := range slices.Concat(tracked, hidden) {
		write(t, root, name, "")
	}
	write(t, root, ".git/info/exclude", "*.log\nout/\n")
	write(t, root, "out/.gitignore", "!keep\n")
	git(t, root, append([]string{"add", "-f"}, tracked[1:]...)...)
	git(t, root, "add", "-f", "--intent-to-add", tracked[0]) // an entry with extended flags
	for _, version := range []string{"3", "4"} {
		git(t, root, "update-index", "--index-version", version)
		if got := listed(t, root, Options{}); !slices.Equal(got, tracked) {
			t.Errorf("version %s: got %q", version, got)
		}
		for _, name := range slices.Concat(tracked, hidden) {
			if got := RulesFor(root).Ignored(filepath.Join(root, name), false); got != slices.Contains(hidden, name) {
				t.Errorf("version %s: Ignored(%s) = %v", version, name, got)
			}
		}
		data, err := os.ReadFile(filepath.Join(root, ".git", "index"))
		must(t, err)
		for n := range data {
			if got := parseIndex(data[:n]); got != nil && !slices.Equal(got, tracked) {
				t.Errorf("version %s, cut to %d bytes: got %q", version, n, got)
			}
		}
	}
}
