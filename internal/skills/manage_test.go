package skills

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"kalo/internal/fault"
	"kalo/internal/skills/scan"
)

const debugging = "skills/debugging/SKILL.md"

func TestBuiltinSkillsAreSoundAndSmall(t *testing.T) {
	w := newWorld(t)
	w.must(w.Install())
	w.wantSkills("code-review builtin ready", "debugging builtin ready", "skill-writing builtin ready", "web-research builtin ready")
	for _, name := range newBundle().names() {
		data, _ := newBundle().get(name)
		if found := scan.File(name, data); len(found) > 0 {
			t.Errorf("one edit would get %s flagged: %v", name, found)
		}
	}
	tool := w.Tool()
	if size := len(w.Index("", nil)) + len(tool.Description) + len(tool.Schema); size > 1000 {
		t.Errorf("skills add %d bytes to every request", size)
	}
}

func TestInstall(t *testing.T) {
	original, _ := newBundle().get("debugging")
	tests := []struct{ name, have, want string }{
		{"an untouched skill is updated", "abc", string(original)},
		{"an edited one is kept", "abcd", "abcd"},
		{"one that a crash left empty is written again", "", string(original)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			w.write("skills/"+ledgerFile, `{"files":{"debugging/SKILL.md":"e71fa2190541574b","math/SKILL.md":"1"},"extra":7}`)
			w.write(debugging, tt.have)
			w.must(w.Install())
			if got := w.read(debugging); got != tt.want {
				t.Errorf("got %.40q, want %.40q", got, tt.want)
			}
			w.has(w.read("skills/"+ledgerFile), "math/SKILL.md", `"extra": 7`, "web-research/SKILL.md")

			w.age()
			stamps := []sighting{sight(w.path(debugging)), sight(w.path("skills/" + ledgerFile))}
			if w.must(w.Install()); slices.ContainsFunc(stamps, sighting.outdated) {
				t.Error("a second start wrote a file")
			}
		})
	}
}

func TestABrokenLedgerIsReportedAndKept(t *testing.T) {
	w := newWorld(t)
	w.write("skills/"+ledgerFile, "{oops")
	w.has(fmt.Sprint(w.Install()), "cannot be read")
	w.has(fmt.Sprint(w.List("").Problems)+w.read("skills/"+ledgerFile), ledgerFile, "{oops")
}

func TestDeleteAndRestore(t *testing.T) {
	w := newWorld(t)
	w.must(w.Install())
	w.write(debugging, text("debugging", "MINE"))
	w.write("skills/debugging/notes.md", "NOTES")
	deleted, err := w.Delete(DeleteSkill{"code-review"})
	w.must(err)
	_, err = os.Stat(deleted.Trash + "/SKILL.md")
	w.must(err)
	w.must(w.Install())
	w.has(w.Index("", nil)+fmt.Sprint(w.List("").Removed), "[code-review]", "!- code-review")

	result, err := w.Restore(RestoreSkills{})
	w.must(err)
	w.has(fmt.Sprint(result.Kept, w.List("").Removed)+w.Index("", nil)+w.read(debugging), "[debugging] []", "- code-review", "MINE")
	_, err = w.Restore(RestoreSkills{"debugging", true})
	w.must(err)
	w.has(w.read(debugging)+w.read("skills/debugging/notes.md"), "# Debugging", "NOTES", "!MINE")
}

func TestSave(t *testing.T) {
	w := newWorld(t)
	made, err := w.Save(SaveSkill{Content: text("a", "ONE")})
	w.must(err)
	_, err = w.Save(SaveSkill{"a", text("a", "TWO"), made.Hash})
	w.must(err)
	w.write("skills/gbk.md", "\xd4\xa4\xcb\xe3")
	w.write("outside", "KEEP")
	w.link("skills/linked/SKILL.md", w.path("outside"))
	tests := []struct {
		name string
		p    SaveSkill
		want fault.Code
	}{
		{"a stale edit", SaveSkill{"a", text("a", "x"), made.Hash}, fault.Conflict},
		{"a second skill of one name", SaveSkill{Content: text("A", "x")}, fault.Conflict},
		{"a new name that is taken", SaveSkill{Name: "a", Content: text("linked", "x")}, fault.Conflict},
		{"no instructions", SaveSkill{Name: "a", Content: text("a", "")}, fault.Invalid},
		{"a name that is a path", SaveSkill{Content: text("../b", "x")}, fault.Invalid},
		{"a file in another encoding", SaveSkill{Name: "gbk", Content: text("gbk", "x")}, fault.Invalid},
		{"a link out of the skill", SaveSkill{Name: "linked", Content: text("linked", "x")}, fault.Invalid},
	}
	for _, tt := range tests {
		if _, err := w.Save(tt.p); fault.CodeOf(err) != tt.want {
			t.Errorf("%s gives %v, want %s", tt.name, err, tt.want)
		}
	}
	w.has(w.read("skills/a/SKILL.md")+w.read("outside"), "TWO", "KEEP")
}

func BenchmarkInstall(b *testing.B) {
	b.Run("unchanged", func(b *testing.B) {
		w := newWorld(b)
		for b.Loop() {
			w.must(w.Install())
		}
	})
	b.Run("first", func(b *testing.B) {
		dir, n := b.TempDir(), 0
		for b.Loop() {
			if n++; Open(fmt.Sprint(dir, "/", n), "").Install() != nil {
				b.Fatal("the install failed")
			}
		}
	})
}
