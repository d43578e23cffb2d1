//go:build unix

package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"kalo/internal/toolspec"
)

func setupJail(t *testing.T) *fixture {
	t.Helper()
	f := setup(t, map[string]string{
		"src/x": "open", ".env": "hidden", ".env.example": "open", ".ssh/config": "hidden", "server.key": "hidden",
		"../ws2/x": "hidden", "../spill/x": "open",
		"home/run/token": "hidden", "home/keys.json": "hidden", "home/tools/t": "open", "home/workspace/x": "open",
	})
	for link, target := range map[string]string{
		"link": "../ws2", "dangling": "../ws2/new", "inside": f.path("src"), "loop": "loop",
		"alias": "home/run", "plain": ".env", "hooks": ".git/hooks", "../through": "ws",
	} {
		f.must(os.Symlink(target, f.path(link)))
	}
	f.must(os.Link(f.path("home/run/token"), f.path("hard")))
	f.Secret = func() []string { return []string{f.path("home/run"), f.path("home/keys.json"), f.path("home/later")} }
	f.Protected = func() []string { return []string{f.path("home")} }
	f.Readable = []string{f.path("../spill")}
	return f
}

func TestJail(t *testing.T) {
	const outside, secret, credential, home = "outside the workspace", "own secrets", "credentials", "own home"
	tests := []struct {
		name, workspace, path string
		bypass                bool
		read, write           string // why it is refused, if it is
	}{
		{name: "a link out is refused", path: "link/x", read: outside, write: outside},
		{name: "so is a new file behind it", path: "link/new", read: outside, write: outside},
		{name: "so is a dangling link out", path: "dangling", read: outside, write: outside},
		{name: "so is a sibling with the same prefix", path: "../ws2/x", read: outside, write: outside},
		{name: "so is an absolute path outside", path: "TOP/ws2/x", read: outside, write: outside},
		{name: "an absolute path inside works", path: "TOP/ws/src/x"},
		{name: "an absolute link that stays inside works", path: "inside/x"},
		{name: "a workspace behind a link works", workspace: "../through", path: "TOP/through/src/x"},
		{name: "and by its real name", workspace: "../through", path: "TOP/ws/src/x"},
		{name: "a readable folder is only read", path: "TOP/spill/x", write: outside},
		{name: "bypass leaves the workspace", path: "link/x", bypass: true},
		{name: "a secret file holds in bypass", path: "home/keys.json", bypass: true, read: secret, write: secret},
		{name: "a secret holds behind a link", path: "alias/token", bypass: true, read: secret, write: secret},
		{name: "a secret holds under a hard link", path: "hard", bypass: true, read: secret, write: secret},
		{name: "a secret holds in another case", path: "HOME/Keys.json", bypass: true, read: secret, write: secret},
		{name: "a secret cannot be made", path: "home/later/x", bypass: true, read: secret, write: secret},
		{name: ".env is refused", path: ".env", read: credential, write: credential},
		{name: ".env is refused behind a link", path: "plain", read: credential, write: credential},
		{name: ".ssh is refused", path: ".ssh/config", read: credential, write: credential},
		{name: ".env.example is ordinary", path: ".env.example"},
		{name: "bypass opens .env", path: ".env", bypass: true},
		{name: "Kalo's home is not written", path: "home/tools/t", write: home},
		{name: "not even as the workspace", workspace: "home", path: "tools/t", write: home},
		{name: "a workspace inside the home is written", workspace: "home/workspace", path: "x"},
		{name: "a repeated workspace/ is dropped", workspace: "home/workspace", path: "workspace/x"},
		{name: "NUL is refused", path: "a\x00", read: "NUL", write: "NUL"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := setupJail(t)
			f.call = toolspec.Call{Workspace: f.path(tt.workspace), Unconfined: tt.bypass}
			a := args{"path": strings.Replace(tt.path, "TOP", f.top, 1), "content": "new", "pattern": "."}
			for _, step := range [][2]string{{"read_file", tt.read}, {"grep", tt.read}, {"write_file", tt.write}} {
				tool, call := f.prepare(step[0], a)
				_, assessErr := tool.Assess(call)
				_, runErr := tool.Run(t.Context(), call)
				if tool.Name != "write_file" {
					assessErr = runErr // a read is judged only when it runs
				}
				for _, err := range []error{assessErr, runErr} {
					if (err == nil) != (step[1] == "") || !strings.Contains(fmt.Sprint(err), step[1]) {
						t.Errorf("%s gave %v, want %q", tool.Name, err, step[1])
					}
				}
			}
		})
	}
}

func TestGrepWithholdsWhatReadWould(t *testing.T) {
	f := setupJail(t)
	f.expect("grep", args{"pattern": "hidden", "ignored": true}, "No matches.")
	f.call.Unconfined = true
	f.expect("grep", args{"pattern": "hidden", "files_only": true}, ".env\n.ssh/config\nserver.key")
}

func TestALinkSwappedInAfterTheCheckLeadsNowhere(t *testing.T) {
	f := setupJail(t)
	p, err := (&toolbox{}).locate(f.call, "src/x", toolspec.Edit)
	f.must(err)
	f.must(os.RemoveAll(f.path("src")))
	f.must(os.Symlink("../ws2", f.path("src")))
	f.must(p.enter())
	defer p.root.Close()
	if data, _, err := p.load(); err == nil {
		t.Errorf("read %q", data)
	}
	if p.save([]byte("new"), nil) == nil || f.content("../ws2/x") != "hidden" {
		t.Error("wrote outside the workspace")
	}
}

func TestRiskOfAWrite(t *testing.T) {
	f := setupJail(t)
	tests := []struct {
		path, real string
		extends    bool
	}{
		{"inside/new", "src/new", false},
		{"src/hooks/config", "src/hooks/config", false},
		{".git/info/exclude", ".git/info/exclude", false},
		{"hooks/pre-commit", ".git/hooks/pre-commit", true},
		{"sub/.GIT/config", "sub/.GIT/config", true},
		{"sub/.git", "sub/.git", true},
	}
	for _, tt := range tests {
		tool, call := f.prepare("write_file", args{"path": tt.path, "content": ""})
		risk, err := tool.Assess(call)
		if err != nil || risk.Class != toolspec.Edit || risk.Extends != tt.extends || !slices.Equal(risk.Paths, []string{f.path(tt.real)}) {
			t.Errorf("%s: %+v, %v", tt.path, risk, err)
		}
	}
}

func TestOddFilesNeverBlock(t *testing.T) {
	f := setupJail(t)
	f.must(syscall.Mkfifo(f.path("src/.gitignore"), 0o600))
	f.expect("read_file", args{"path": "src/.gitignore"}, "…not a regular file")
	f.expect("write_file", args{"path": "src/.gitignore", "content": ""}, "…not a regular file")
	f.expect("grep", args{"path": "src", "pattern": "open"}, "src/x:1:open")
	f.expect("read_file", args{"path": "loop"}, "…symbolic links")
}

func TestWritingKeepsModesAndLinks(t *testing.T) {
	f := setup(t, map[string]string{"run.sh": "a", "locked": "a"})
	f.must(os.Chmod(f.path("run.sh"), 0o775))
	f.must(os.Chmod(f.path("locked"), 0o444))
	f.must(os.Symlink("run.sh", f.path("link")))
	f.expect("edit_file", args{"path": "link", "old_text": "a", "new_text": "b"}, "…Edited")
	f.expect("write_file", args{"path": "link", "content": "c"}, "…Wrote")
	f.expect("write_file", args{"path": "locked", "content": "c"}, "…read-only")
	info, err := os.Stat(f.path("run.sh"))
	f.must(err)
	if names, _ := filepath.Glob(f.path("*")); info.Mode() != 0o775 || f.content("run.sh") != "c" || len(names) != 3 {
		t.Errorf("run.sh has mode %v and holds %q, among %q", info.Mode(), f.content("run.sh"), names)
	}
}

func TestAReadDoesNotPayForEveryCaptureInASecretFolder(t *testing.T) {
	f := setup(t, map[string]string{"a.txt": "text", "captures/day/0.jpg": ""})
	f.Secret = func() []string { return []string{f.path("captures")} }
	read := func() { f.expect("read_file", args{"path": "a.txt"}, "text") }
	withOne := testing.AllocsPerRun(3, read)
	for n := range 500 {
		f.must(os.WriteFile(f.path(fmt.Sprintf("captures/day/%d.jpg", n)), nil, 0o600))
	}
	if withMany := testing.AllocsPerRun(3, read); withMany > withOne+100 {
		t.Errorf("a read makes %v allocations, and made %v", withMany, withOne)
	}
	f.expect("read_file", args{"path": "captures/day/7.jpg"}, "error: "+errSecret("captures/day/7.jpg").Error())
}
