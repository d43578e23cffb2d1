//go:build unix

package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/pretty"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"kalo/e2e/harness"
)

// editedFile is a file that people edit, and what shows that Kalo has understood it.
type editedFile struct {
	name, text string // in the home
	read, want string // a method with its parameters, and part of the result
	write      string // a method that would change the file, if there is one
}

const approvedTool = `{"name": "kept", "description": "a", "parameters": {"type": "object"}, "code": "#!/bin/sh"}`

func editedFiles() []editedFile {
	files := []editedFile{
		{"config.yaml", "# 设置\nmode: acceptEdits\nbudget:\n  daily_cost: 5\n", "server.info", `"mode":"acceptEdits"`, ""},
		{"agent/settings.json", `{"defaultProvider": "local", "defaultModel": "大"}`, "server.info", `"model":"local/大"`, `providers.default {"model": "local/大"}`},
		{
			"agent/models.json", `{"providers": {"local": {"name": "本地", "baseUrl": "http://127.0.0.1:1/v1", "models": [{"id": "small"}]}}}`,
			"providers.list", `"name":"本地"`, `providers.save {"id": "local", "name": "本地"}`,
		},
		{"agent/auth.json", `{"local": {"key": "sk-01234567890123456789-last", "note": "我的"}}`, "providers.list", `*last"`, `providers.save {"id": "local", "key": "sk-98765432109876543210-last"}`},
		{"agent/mcp.json", `{"mcpServers": {"a": {"command": "文件", "enabled": false}}}`, "mcp.list", `"command":"文件"`, `mcp.save {"name": "a", "cwd": "/"}`},
		{"agent/tool-switches.json", `{"off": ["grep", "旧"]}`, "tools.list", `"enabled":false`, `tools.switch {"name": "bash", "enabled": false}`},
		{"agent/channels.json", `{"telegram": {"owner": "我", "off": true, "secrets": {"token": "1:a"}}}`, "channels.list", `"owner":"我"`, `channels.configure {"name": "telegram", "topics": []}`},
		{
			"agent/schedules.json", `{"tasks": [{"id": "a", "name": "磁盘", "kind": "watch", "schedule": "0 9 1，15 * *", "script": "true", "enabled": false}]}`,
			"schedule.list", `"name":"磁盘"`, `schedule.enable {"id": "a", "enabled": false}`,
		},
		{"reminders/a.json", `{"text": "喝水", "at": "2097-03-11 09：30"}`, "reminder.list", `"text":"喝水"`, ""},
		{"agent/jobs/a.json", `{"label": "训练", "cmd": "true", "status": "completed", "reported": true}`, "job.list", `"label":"训练"`, ""},
		{"agent/tools/count.json", `{"name": "count", "description": "数数", "parameters": {"type": "object"}, "code": "#!/bin/sh"}`, "tools.custom", `"description":"数数"`, ""},
		{
			"agent/tool-approvals.json", fmt.Sprintf(`{"kept": "%x", "旧": ""}`, sha256.Sum256([]byte(approvedTool))),
			"tools.custom", `"approved":true`, fmt.Sprintf(`tools.approve {"name": "kept", "hash": "%x"}`, sha256.Sum256([]byte(approvedTool))),
		},
		{"agent/archived.json", `{"sessions": ["旧"]}`, "session.archived", `"旧"`, ""},
		{"screentrace/settings.json", `{"excluded": ["银行"]}`, "screentrace.status", `"银行"`, `screentrace.configure {"keepDays": 2}`},
		{
			"feeds/a.json", `{"id": "a", "name": "金价", "enabled": false, "request": {"url": "http://127.0.0.1:1/"}, "fields": {"v": {"index": 0}}, "template": "{v}"}`,
			"feeds.list", `"金价"`, "",
		},
		{"market/sources.json", `{"sources": [], "note": "我的"}`, "server.info", `"problems":[]`, ""},
		{"prompts/a.md", "---\ntitle: 编辑\n---\n\nBe brief.\nVery.\n", "prompts.list", `"title":"编辑","content":"Be brief.\nVery."`, ""},
		{"agent/schedules/a.jsonl", `{"id": "1", "result": "ok", "output": "好"}` + "\n", `schedule.history {"id": "a"}`, `"output":"好"`, ""},
	}
	for i, f := range files {
		if f.isJSON() {
			files[i].text = string(pretty.Pretty([]byte(f.text)))
		}
	}
	return files
}

func (f editedFile) isJSON() bool { return filepath.Ext(f.name) == ".json" }

func homeWithTool(t *testing.T) *harness.Kalo {
	k := harness.New(t)
	harness.WriteFile(t, k.InHome("agent/tools/kept.json"), approvedTool)
	return k
}

// answerTo returns the result of a call such as `a.b {"c": 1}`, or its error.
func answerTo(t *testing.T, k *harness.Kalo, call string) (string, error) {
	var params harness.Params
	method, text, hasParams := strings.Cut(call, " ")
	if hasParams {
		params = decode[harness.Params](t, []byte(text))
	}
	var result json.RawMessage
	if err := k.Try(method, params, &result); err != nil {
		return err.Error(), err
	}
	return string(result), nil
}

func wantUnderstood(t *testing.T, k *harness.Kalo) {
	t.Helper()
	for _, f := range editedFiles() {
		if got, _ := answerTo(t, k, f.read); !strings.Contains(got, f.want) {
			t.Errorf("%s: %s has no %s: %.600s", f.name, f.read, f.want, got)
		}
	}
	if info, _ := answerTo(t, k, "server.info"); !strings.Contains(info, `"problems":[]`) {
		t.Errorf("there are problems: %s", info)
	}
}

func asNotepad(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }

func asPowerShell(text string) string {
	text, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(asNotepad(text))
	return text
}

func TestFilesAreUnderstoodAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	capitals := func(text string) string { // of the keys that are Kalo's, and not names or parts of a schema
		return regexp.MustCompile(`(?m)^ *"?(mode|title|default\w+|providers|baseUrl|key|mcpServers|command|off|owner|tasks|name|text|status|sessions|excluded)"?:`).
			ReplaceAllStringFunc(text, strings.ToUpper)
	}
	tests := []struct {
		name     string
		jsonOnly bool
		save     func(string) string
		around   func(t *testing.T, path string) // what else happens on the disk
	}{
		{name: "Notepad's mark and line ends", save: asNotepad},
		{name: "PowerShell's UTF-16", save: asPowerShell},
		{name: "keys in capitals, and no last line end", save: func(text string) string { return strings.TrimSpace(capitals(text)) }},
		{name: "comments and trailing commas", jsonOnly: true, save: func(text string) string {
			return "// 我的\n" + strings.Replace(text, "\n}", ", /* the last */\n}", 1)
		}},
		{name: "an editor's files beside it", around: func(t *testing.T, path string) {
			dir, name := filepath.Split(path)
			for _, other := range []string{name + "~", name + ".bak", "." + name + ".swp", "._" + name, "#" + name + "#"} {
				harness.WriteFile(t, dir+other, "\x00half")
			}
			check(t, os.Symlink("me@desk.123", dir+".#"+name))
		}},
		{name: "a link into a folder of dotfiles", around: func(t *testing.T, path string) {
			target := filepath.Join(t.TempDir(), "kept")
			check(t, os.Rename(path, target))
			check(t, os.Symlink(target, path))
		}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			k := homeWithTool(t)
			for _, f := range editedFiles() {
				if tt.save != nil && (f.isJSON() || !tt.jsonOnly) {
					f.text = tt.save(f.text)
				}
				harness.WriteFile(t, k.InHome(f.name), f.text)
				if tt.around != nil {
					tt.around(t, k.InHome(f.name))
				}
			}
			k.Start()
			wantUnderstood(t, k)

			for _, f := range editedFiles() {
				if f.write == "" {
					continue
				}
				path := k.InHome(f.name)
				link, _ := os.Readlink(path)
				if _, err := answerTo(t, k, f.write); err != nil {
					t.Errorf("%s: %v", f.write, err)
				}
				if now, _ := os.Readlink(path); now != link {
					t.Errorf("saving %s replaced the link", f.name)
				}
				if got, _ := answerTo(t, k, f.read); !strings.Contains(got, f.want) {
					t.Errorf("saving %s lost %s: %.600s", f.name, f.want, got)
				}
				if tt.jsonOnly {
					wantIn(t, harness.ReadFile(t, path), "// 我的")
				}
			}
		})
	}
}

func TestFilesThatAreBroughtAreUnderstoodAsWindowsSavesThem(t *testing.T) {
	t.Parallel()
	for name, save := range map[string]func(string) string{"Notepad": asNotepad, "PowerShell": asPowerShell} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := harness.New(t)
			model := k.Script(harness.Rules(""))
			for name, text := range map[string]string{
				"AGENTS.md": "用中文。\nBe brief.\n", "a.txt": "第一\n第二\n", "memory.md": "# Memory\n- 喜欢茶\n",
				"exam.jsonl": `{"id": "考", "stage": "route_command", "input": "hi", "expect": {"action": "a"}, "judge": {"action": "non_empty"}}` + "\n",
			} {
				harness.WriteFile(t, k.InProject(name), save(text))
			}
			k.Run("run", "--attach", "a.txt", "Read it.")
			var sent string
			for _, message := range model.Requests()[0].Messages {
				sent += message.Text
			}
			wantIn(t, sent, "用中文。\nBe brief.", "第一\n第二")
			wantIn(t, k.Run("eval", "--json", "--dataset", "exam.jsonl").Stdout, `"考"`)
			k.Run("import", k.Project)
			wantIn(t, k.Run("rpc", "memory.list").Stdout, `"喜欢茶"`)
		})
	}
}

func TestABrokenFileIsNamedAndKeptUntilItIsMended(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name, cause string
		spoil       func(string) string
	}{
		{"half saved", "ends too soon", func(text string) string { return text[:len(text)-3] }},
		{"a full-width colon", "： is full-width", func(text string) string { return strings.Replace(text, ":", "：", 1) }},
		{"Chinese Windows' own encoding", "save the file as UTF-8", func(text string) string {
			text, _ = simplifiedchinese.GBK.NewEncoder().String(text)
			return text
		}},
		{"a link to a disk that is not there", "which is missing", nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			k := homeWithTool(t)
			for _, f := range editedFiles() {
				harness.WriteFile(t, k.InHome(f.name), f.text)
			}
			k.Start()
			for _, f := range editedFiles() {
				if !f.isJSON() {
					continue
				}
				path := k.InHome(f.name)
				if tt.spoil == nil {
					check(t, os.Remove(path))
					check(t, os.Symlink(filepath.Join(t.TempDir(), "gone"), path))
				} else {
					check(t, os.WriteFile(path, []byte(tt.spoil(f.text)), 0o600)) // in place, as Notepad does
				}
				broken, _ := os.ReadFile(path)
				result, _ := answerTo(t, k, f.read)
				info, _ := answerTo(t, k, "server.info")
				if said := result + info; !strings.Contains(said, path) || !strings.Contains(said, tt.cause) {
					t.Errorf("%s is not named with its cause: %s", f.name, said)
				}
				if f.write != "" {
					_, err := answerTo(t, k, f.write)
					if now, _ := os.ReadFile(path); err == nil || string(now) != string(broken) {
						t.Errorf("%s gave %v, and left %q", f.write, err, now)
					}
				}
				harness.WriteFile(t, path, f.text) // by rename, as Vim does
			}
			wantUnderstood(t, k)
		})
	}
}

func TestTheServerRunsWithEveryFileEmptyOrHalfSaved(t *testing.T) {
	t.Parallel()
	for _, halves := range []int{0, 1} {
		k := homeWithTool(t)
		for _, f := range editedFiles() {
			harness.WriteFile(t, k.InHome(f.name), f.text[:len(f.text)*halves/2])
		}
		k.Start()
		for _, f := range editedFiles() {
			_, _ = answerTo(t, k, f.read) // it may well refuse
			if got := harness.ReadFile(t, k.InHome(f.name)); got != f.text[:len(f.text)*halves/2] {
				t.Errorf("%s became %q", f.name, got)
			}
			harness.WriteFile(t, k.InHome(f.name), f.text)
		}
		wantUnderstood(t, k)
	}
}

func TestAFileUnderANearNameIsPointedOut(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	meant := map[string]string{
		"config.yml": k.InHome("config.yaml"), "agent/mcp.json.txt": k.InHome("agent/mcp.json"), "models.json": k.InHome("agent/models.json"),
		"agent/schedules.json.json": k.InHome("agent/schedules.json"), "reminders/a.JSON": "a.json",
	}
	for name := range meant {
		harness.WriteFile(t, k.InHome(name), "{}")
	}
	k.Start()
	info, _ := answerTo(t, k, "server.info")
	for name, want := range meant {
		wantIn(t, info, k.InHome(name)+" is not read; rename it to "+want)
	}
}
