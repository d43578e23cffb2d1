package files

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestSearchingATree(t *testing.T) {
	f := setup(t, map[string]string{
		".gitignore": "*.log\n", "a.go": "one\r\nTwo\r\n", "x.log": "one\n", "bin": "one\x00", ".git/HEAD": "one",
		"src/b.go": "\uFEFFone one\n", "src/c.log": "one\n", "src/d/e.ts": "\xFF\xFE\x2D\x4E", "src/gbk": "\xD6\xD0 three\n",
		"wide": strings.Repeat("宽", 9000) + "needle" + strings.Repeat("宽", 9000),
	})
	tests := []struct {
		name, tool string
		args       args
		want       string
	}{
		{"grep skips ignored and binary files", "grep", args{"pattern": "^one"}, "a.go:1:one\nsrc/b.go:1:one one"},
		{"the workspace's rules hold in a subfolder", "grep", args{"pattern": "one", "path": "src", "files_only": true}, "src/b.go"},
		{"ignored files can be asked for", "grep", args{"pattern": "one", "glob": "*.log", "ignored": true}, "src/c.log:1:one\nx.log:1:one"},
		{"a named file is always searched", "grep", args{"pattern": "one", "path": "src/c.log"}, "src/c.log:1:one"},
		{"a glob can exclude", "grep", args{"pattern": "one", "glob": "!src/**"}, "a.go:1:one"},
		{"$ matches before CRLF", "grep", args{"pattern": "two$", "ignore_case": true}, "a.go:2:Two"},
		{"UTF-16 is searched", "grep", args{"pattern": "中"}, "src/d/e.ts:1:中"},
		{"GBK is shown as valid text", "grep", args{"pattern": "three"}, "src/gbk:1:\uFFFD three"},
		{"a long line is shown around its match", "grep", args{"pattern": "needle"}, "…宽needle宽"},
		{"a bad pattern says what to do", "grep", args{"pattern": "f("}, "…backslash"},
		{"a missing path is an error", "grep", args{"pattern": "a", "path": "none"}, "…does not exist"},
		{"a bare glob matches at any depth", "glob", args{"pattern": "*.{go,log}"}, "a.go\nsrc/b.go"},
		{"a glob with a folder is anchored", "glob", args{"pattern": "src/**/*.ts"}, "src/d/e.ts"},
		{"an absolute glob inside works", "glob", args{"pattern": filepath.ToSlash(f.path("*.go"))}, "a.go"},
		{"a glob does not climb", "glob", args{"pattern": "../*"}, "…relative to path"},
		{"a broken glob is refused", "glob", args{"pattern": "[a"}, "…not a valid glob"},
		{"a listing has one level", "list_directory", args{"path": "src"}, "b.go (11 bytes)\nd/\ngbk (9 bytes)"},
		{"a file is not listed", "list_directory", args{"path": "a.go"}, "…not a folder"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f.TB = t
			f.expect(tt.tool, tt.args, tt.want)
		})
	}
}

func TestGrepGivesTheFirstMatchesInOrder(t *testing.T) {
	files, want := map[string]string{}, ""
	for i := range 3 * maxMatches {
		name := fmt.Sprintf("%03d/%d", i/2, i%2)
		files[name] = "hit\n"
		if i < maxMatches {
			want += name + ":1:hit\n"
		}
	}
	setup(t, files).expect("grep", args{"pattern": "hit"}, want+"[These are the first 200; use a narrower pattern, path or glob.]")
}

// BenchmarkGrep searches Go's own source, beside ripgrep where that is installed.
// Each pattern has few matches, so that neither stops early.
func BenchmarkGrep(b *testing.B) {
	goroot, err := exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	tree := filepath.Join(strings.TrimSpace(string(goroot)), "src")
	for _, c := range [][2]string{
		{"literal", "ErrShortWrite"},
		{"anycase", "(?i)hijacker"},
		{"common-letters", "(?i)sessions"},
		{"regex", `func \w+Context\(.*\) error`},
		{"alternatives", "ErrNoCookie|ErrBadConn|SkipAll"},
		{"no-literal", `[a-z]{25}[A-Z]\d`},
	} {
		b.Run(c[0]+"/kalo", func(b *testing.B) {
			f := setup(b, nil)
			f.call.Workspace = tree
			f.text("grep", args{"pattern": c[1]}) // so that neither pays for a cold disk
			for b.Loop() {
				if text := f.text("grep", args{"pattern": c[1]}); strings.Contains(text, "[These are") || strings.HasPrefix(text, "error") {
					b.Fatalf("the search ended early: %.200s", text)
				}
			}
		})
		b.Run(c[0]+"/ripgrep", func(b *testing.B) {
			if _, err := exec.LookPath("rg"); err != nil {
				b.Skip("ripgrep is not installed")
			}
			for b.Loop() {
				if cmd := exec.CommandContext(b.Context(), "rg", "--hidden", "-n", c[1], tree); cmd.Run() != nil && cmd.ProcessState.ExitCode() != 1 {
					b.Fatal("ripgrep failed")
				}
			}
		})
	}
}
