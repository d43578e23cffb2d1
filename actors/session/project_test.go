package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProjectNotes(t *testing.T) {
	tests := []struct {
		name           string
		files          map[string]string // "->" starts a link's target
		notes, problem string
	}{
		{"UTF-16 reads like UTF-8", map[string]string{"app/AGENTS.md": "\xFF\xFEa\x00\r\x00\n\x00b\x00"}, "a\nb", ""},
		{"a lower-case name is found", map[string]string{"app/agents.md": "a"}, "a", ""},
		{"the repository's come first", map[string]string{".git": "", "AGENTS.md": "a", "app/AGENTS.md": "b"}, "a\n\nb", ""},
		{"with no repository the folder above is a stranger", map[string]string{"AGENTS.md": "a"}, "", ""},
		{"a link inside is followed", map[string]string{"app/RULES.md": "a", "app/AGENTS.md": "->app/RULES.md"}, "a", ""},
		{"a link out is not", map[string]string{"private": "a", "app/AGENTS.md": "->private"}, "[", "out of the project"},
		{"another encoding is reported", map[string]string{"app/AGENTS.md": "a\xD6\xD0"}, "a", "save it as UTF-8"},
		{"a cut is reported", map[string]string{"app/AGENTS.md": strings.Repeat("a", maxProjectNotes+1)}, "a", "shorten it"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			top := t.TempDir()
			err := os.Mkdir(filepath.Join(top, "app"), 0o700)
			for name, content := range tt.files {
				if err != nil {
					break
				}
				if target, ok := strings.CutPrefix(content, "->"); ok {
					err = os.Symlink(filepath.Join(top, target), filepath.Join(top, name))
				} else {
					err = os.WriteFile(filepath.Join(top, name), []byte(content), 0o600)
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			notes, problem := projectNotes(filepath.Join(top, "app"))
			if tt.problem == "" && (notes != tt.notes || problem != "") || !strings.HasPrefix(notes, tt.notes) || !strings.Contains(problem, tt.problem) {
				t.Errorf("notes = %.100q, problem = %q", notes, problem)
			}
		})
	}
}

func TestAProblemWithProjectNotesIsToldOnce(t *testing.T) {
	r := newRig(t, obey)
	r.write("AGENTS.md", "\xD6\xD0")
	r.turn("one")
	r.turn("two")
	if strings.Count(r.notes(), "save it as UTF-8") != 1 {
		t.Errorf("the notes are %q", r.notes())
	}
}
