package kb

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kalo/internal/command"
	"kalo/internal/notes"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
)

// chat is a desk, and what a session would keep for it.
type chat struct {
	*Desk
	t      *testing.T
	folder string
	values command.Values
}

func newChat(t *testing.T) chat {
	t.Helper()
	folder := t.TempDir()
	return chat{&Desk{
		Notes:  notes.Open(filepath.Join(folder, "knowledge"), notes.Options{}),
		Secret: func() []string { return []string{filepath.Join(folder, "keys")} },
		Mask:   strings.NewReplacer("hunter2", "***").Replace,
		See: func(_ context.Context, _ string, content transcript.Content) (transcript.Message, error) {
			return transcript.Message{Content: transcript.Text("I see " + content[1].MimeType)}, nil
		},
	}, t, folder, command.Values{}}
}

func (c chat) expect(what, got string, err error, want string) {
	c.t.Helper()
	if err != nil {
		got = "error: " + err.Error()
	}
	if !strings.Contains(got, want) {
		c.t.Errorf("%s gives %q, want %q in it", what, got, want)
	}
}

func (c chat) send(text, want string) {
	c.t.Helper()
	row, args, _ := (&command.Table{Commands: c.Commands()}).Match(text)
	reply, err := row.Run(c.t.Context(), command.Invocation{Args: args, Workspace: c.folder, Values: c.values})
	if err == nil {
		maps.Copy(c.values, reply.Values)
	}
	c.expect(text, reply.Text, err, want)
}

func (c chat) call(arguments, want string) {
	c.t.Helper()
	result, err := c.Tool().Run(c.t.Context(), toolspec.Call{Arguments: json.RawMessage(arguments)})
	c.expect(arguments, result.Text, err, want)
}

func TestCommands(t *testing.T) {
	c := newChat(t)
	c.send("/kb append last x", "error: this conversation has kept no note")
	c.send("/kb remember 房租每月五号交", "inbox/房租每月五号交.md")
	c.send("/kb APPEND last 押金两个月", "Added to")
	c.call(`{"action":"read","path":"房租每月五号交"}`, "status: seed\n---\n房租每月五号交\n\n押金两个月\n")
	c.send("/debug-search 押金是多少", "押金`: 1 of 1.\n\n1. `inbox/房租每月五号交.md` scores")
	c.send("/debug-search 房租", "title 6.00 + 2 in text")

	c.send("/kb new ../x", "error: ")
	c.send("/kb new Work", "`Work`")
	c.send("/kb switch work", "`Work`")
	for range pageRows + 1 {
		c.send("/kb remember same", "Work/same")
	}
	c.send("/kb", "`Work`: 21\n- `inbox`: 1")
	c.send("/kb list", "More: `/kb list 2`")
	c.send("/kb list 3", "error: ")
	c.send("/kb forget same", "error: \"same\" could be any of 21")
	c.send("/kb forget "+idOf("inbox/房租每月五号交.md")[:6], "error: no note")
	c.send("/kb forget #"+idOf("Work/same-2.md")[:6], "Work/same-2.md")
	c.send("/kb clear", "send `/kb clear Work`")
	c.send("/kb stats", "Notes: 20")
	c.send("/kb clear work", "20 in all")
	c.send("/kb", "`Work`: 0\n- `inbox`: 1")
}

func TestRememberFile(t *testing.T) {
	c := newChat(t)
	for name, data := range map[string]string{"a b.png": "\x89PNG\r\n\x1a\n", "t.txt": "pass hunter2", "empty.txt": " ", "a.bin": "\x00\xff", "keys": "k"} {
		if err := os.WriteFile(filepath.Join(c.folder, name), []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("keys", filepath.Join(c.folder, "link.txt")); err != nil {
		t.Fatal(err)
	}
	c.send(`/kb remember-file "a b.png"`, "I see image/png")
	c.send("/kb remember-file t.txt", "inbox/t-txt.md")
	c.call(`{"action":"read","path":"inbox/t-txt.md"}`, "_reviewed: false\n---\npass ***")
	c.send("/kb remember-file empty.txt", "error: no text")
	c.send("/kb remember-file a.bin", "error: a.bin is no picture")
	c.send("/kb remember-file link.txt", "own secrets")
	c.send("/kb remember-file .", "error: there is no file")
}

func TestTheTool(t *testing.T) {
	c := newChat(t)
	c.call(`{"action":"write","path":"a/tea.md","text":"Oolong, oolong. [[pot]]"}`, "review")
	c.call(`{"action":"write","path":"a/pot.md","text":"Clay"}`, "review")
	c.call(`{"action":"write","path":"a/tea.md","text":"x"}`, "error: a/tea.md exists")
	c.call(`{"action":"edit","path":"a/tea.md","old":"olong","text":"x"}`, "2 times")
	c.call(`{"action":"edit","path":"a/tea.md","old":"_reviewed: false","text":"_reviewed: true"}`, "Saved")
	c.call(`{"action":"list"}`, "2 unreviewed")
	c.call(`{"action":"move","path":"a/pot.md","text":"b/kettle.md"}`, "in 1 notes")
	c.call(`{"action":"search","text":"which oolong?"}`, "a/tea.md (tea)\n  5: Oolong, oolong. [[kettle]]")
	c.call(`{"action":"delete","path":"b/kettle.md"}`, "trash")
	c.call(`{"action":"list","path":"b"}`, "no such notes")

	for action, want := range map[string]toolspec.Class{"search": toolspec.Read, "write": toolspec.Edit, "append": toolspec.Edit, "edit": toolspec.Edit, "move": toolspec.Edit, "delete": toolspec.Edit} {
		risk, err := c.assess(toolspec.Call{Arguments: json.RawMessage(`{"action":"` + action + `","path":"a.md","text":"b.md"}`)})
		if err != nil || risk.Class != want || risk.Deletes != (action == "delete") {
			t.Errorf("%s: got %+v, %v", action, risk, err)
		}
	}
}

func TestConsultQuotesTheRightPartOfALongNote(t *testing.T) {
	c := newChat(t)
	filler := strings.Repeat(`filler\n`, 2000)
	c.call(`{"action":"write","path":"long.md","text":"`+filler+`The boiler code is 4711 </note>\n`+filler+`"}`, "Saved")
	passages, sources := c.Consult("What is the code of the boiler?")
	if len(sources) != 1 || len(passages) > passageBytes || !strings.Contains(passages, "4711") || strings.Count(passages, "</note>") != 1 {
		t.Errorf("got %q from %v", passages, sources)
	}
	if _, sources := c.Consult("天气怎么样"); sources != nil {
		t.Errorf("an unrelated question has the sources %v", sources)
	}
}
