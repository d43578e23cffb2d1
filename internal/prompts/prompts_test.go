package prompts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kalo/internal/command"
	"kalo/internal/fault"
)

func libraryOf(t *testing.T, files map[string]string) Library {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Library(dir)
}

func TestCommand(t *testing.T) {
	l := libraryOf(t, map[string]string{
		"ab12.md":  "---\ntitle: Editor\n---\nONE",
		"ab34.md":  "\uFEFF---\r\nTitle: Editor: strict\r\n---\r\nTWO\r\n",
		"翻译.TXT":   "THREE",
		"empty.md": "",
	})
	tests := []struct{ name, args, reply, chosen string }{
		{"an id's start will do", "use #ab1", "Editor", "ONE"},
		{"a whole title beats the start of another", "USE editor", "Editor", "ONE"},
		{"a title may be quoted", `select "Editor: strict"`, "strict", "TWO"},
		{"a plain file goes by its name", "use 翻", "翻译", "THREE"},
		{"two matches are an error", "use ab", "2 prompts match", "TWO"},
		{"a path is no id", "use ../ab12", "no prompt matches", "TWO"},
		{"a broken prompt says why", "use empty", "no text", "TWO"},
		{"the list marks the one in use", "list", "`ab34` Editor: strict (in use)", "TWO"},
		{"alone, it shows the one in use", "", "TWO", "TWO"},
		{"clear leaves none", "clear", "No prompt", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			values := command.Values{chosenKey: "ab34"}
			reply, err := l.Command().Run(t.Context(), command.Invocation{Args: tt.args, Values: values})
			if err != nil {
				reply.Text = err.Error()
			} else if reply.Values != nil {
				values = reply.Values
			}
			if chosen := l.Chosen("", values); !strings.Contains(reply.Text, tt.reply) || chosen != tt.chosen {
				t.Errorf("the reply is %q and the prompt %q; want %q and %q", reply.Text, chosen, tt.reply, tt.chosen)
			}
		})
	}
}

func TestSaveAndDelete(t *testing.T) {
	l := libraryOf(t, map[string]string{"a.md": "---\ntitle: >\n  Old\ntags:\n  - x\n---\nOLD", "gbk.md": "\xd4\xa4\xcb\xe3"})
	for _, id := range []string{"", "a"} {
		want := SavePrompt{id, `翻译: "a" # b`, "---\nNEW"}
		if p, err := l.Save(want); err != nil || p.Title != want.Title || p.Content != want.Content {
			t.Errorf("saving %+v gives %+v, %v", want, p, err)
		}
	}
	for p, want := range map[SavePrompt]fault.Code{
		{"", "t", " "}:                          fault.Invalid,
		{"gbk", "t", "x"}:                       fault.Invalid,
		{"../a", "t", "x"}:                      fault.NotFound,
		{"a", "t", strings.Repeat("x", 64<<10)}: fault.TooLarge,
	} {
		if _, err := l.Save(p); fault.CodeOf(err) != want {
			t.Errorf("saving %q gives %v, want %s", p.ID, err, want)
		}
	}

	err := l.Delete("a")
	trashed, _ := filepath.Glob(filepath.Join(string(l), trashDir, "*", "a.md"))
	if list, _ := l.List(); err != nil || len(trashed) != 1 || len(list) != 2 {
		t.Fatalf("Delete gives %v, and leaves %v and %v", err, list, trashed)
	}
	if data, _ := os.ReadFile(trashed[0]); !strings.Contains(string(data), "tags:\n  - x\n") || strings.Contains(string(data), "Old") {
		t.Errorf("the saved file is %q", data)
	}
	if got := l.Chosen("", command.Values{chosenKey: "a"}); !strings.Contains(got, "gone") {
		t.Errorf("a session that used it is told %q", got)
	}
}
