package skills

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"kalo/internal/fspath"
	"kalo/internal/toolspec"
)

const projectSkill = "work/.agents/skills/a/SKILL.md"

// watched is a world in which tools run.
type watched struct {
	*world
	jobs, told []string
}

func newWatched(t testing.TB) *watched {
	w := &watched{world: newWorld(t)}
	w.must(os.MkdirAll(w.workspace, 0o700))
	w.restart()
	return w
}

func (w *watched) restart() {
	w.Library = Open(w.path("skills"), w.path("trust.json"))
	w.Oversee(Oversight{
		Record: w.path("review.json"), Marks: w.path("marks"),
		Working: func() []string { return w.jobs },
		Held:    func(held []Skill, _ string) { w.told = append(w.told, namesOf(held)) },
	})
}

func (w *watched) run(workspace string, paths []string, work func()) {
	w.t.Helper()
	w.must(w.Watch(toolspec.Call{Workspace: workspace}, paths, func() error { work(); return nil }))
}

func (w *watched) command(work func()) { w.run(w.workspace, nil, work) }

func (w *watched) shellWrite(name, body string) { w.command(func() { w.write(name, text("a", body)) }) }

func (w *watched) fileTool(name, body string) {
	w.run(w.workspace, []string{fspath.Real(w.path(name))}, func() { w.write(name, text("a", body)) })
}

func TestWhichSkillsAreHeld(t *testing.T) {
	byHand := func(w *watched, body string) { w.write(projectSkill, text("a", body)) }
	idle := func() {}
	tests := []struct {
		name, want string
		story      func(*watched)
	}{
		{"one that was there before is not", "a project ready", func(w *watched) { byHand(w, "1"); w.command(idle) }},
		{"nor one that the user edits between calls", "a project ready", func(w *watched) { w.command(idle); byHand(w, "1"); w.command(idle) }},
		{"nor one that a file tool writes into a new folder", "a project ready", func(w *watched) {
			w.command(func() { w.must(os.MkdirAll(w.path("work/.agents/skills/a"), 0o700)) })
			w.fileTool(projectSkill, "1")
		}},
		{"one that a command writes is", "a project held", func(w *watched) { w.shellWrite(projectSkill, "1") }},
		{"so is one in the home", "a user held", func(w *watched) { w.shellWrite("skills/a.md", "1") }},
		{"and one whose size and time are put back", "a project held", func(w *watched) {
			byHand(w, "1")
			w.age()
			w.command(func() { byHand(w, "2"); w.age() })
		}},
		{"a later edit does not let it through", "a project held", func(w *watched) {
			w.shellWrite(projectSkill, "1")
			w.fileTool("work/.agents/skills/a/more.md", "2")
			byHand(w, "3")
		}},
		{"nor does moving the project", "a project held", func(w *watched) {
			w.shellWrite(projectSkill, "1")
			w.must(os.Rename(w.workspace, w.path("moved")))
			w.workspace = w.path("moved")
		}},
		{"going back to what was passed does", "a project ready", func(w *watched) {
			byHand(w, "1")
			w.shellWrite(projectSkill, "2")
			w.shellWrite(projectSkill, "1")
		}},
		{"the user may delete it and write their own", "a project ready", func(w *watched) {
			w.shellWrite(projectSkill, "1")
			w.must(os.RemoveAll(w.path("work/.agents")))
			w.wantSkills()
			byHand(w, "2")
		}},
		{"but it is held again if it comes back", "a project held", func(w *watched) {
			w.shellWrite(projectSkill, "1")
			w.command(func() { w.must(os.RemoveAll(w.path("work/.agents"))) })
			byHand(w, "1")
		}},
		{"a link laid for a later write is no way round", "a project held", func(w *watched) {
			w.command(func() { w.link("work/.agents/skills", "../docs") })
			w.run(w.workspace, []string{fspath.Real(w.path("work")) + "/other.md"}, func() { w.write("work/docs/a.md", text("a", "1")) })
		}},
		{"a command in a folder above counts", "a project held", func(w *watched) {
			w.command(idle)
			w.run(w.dir, nil, func() { byHand(w, "1") })
		}},
		{"so does a job, after its call and a restart", "a project held", func(w *watched) {
			w.command(func() { w.jobs = []string{w.workspace} })
			w.restart()
			w.wantSkills()
			byHand(w, "1")
			w.jobs = nil
		}},
		{"but not once it has ended", "a project ready", func(w *watched) {
			w.command(func() { w.jobs = []string{w.workspace} })
			w.jobs = nil
			w.wantSkills()
			byHand(w, "1")
		}},
		{"a job does not hold the user's edits in the home", "a user ready", func(w *watched) {
			w.command(func() { w.jobs = []string{w.workspace} })
			w.write("skills/a.md", text("a", "1"))
		}},
		{"nor does a call hold what they save through Kalo", "a user ready", func(w *watched) {
			w.command(func() {
				_, err := w.Save(SaveSkill{Content: text("a", "1")})
				w.must(err)
			})
		}},
		{"a script may keep its state under a name with a dot", "a project ready", func(w *watched) {
			byHand(w, "1")
			w.shellWrite("work/.agents/skills/a/.cache/last.json", "2")
		}},
		{"but not under one that the model is offered", "a project held", func(w *watched) {
			byHand(w, "1")
			w.shellWrite("work/.agents/skills/a/last.json", "2")
		}},
		{"a file tool may write a skill that is linked in", "a user ready", func(w *watched) {
			w.write("kept/a/SKILL.md", text("a", "1"))
			w.link("skills/a", "../kept/a")
			w.fileTool("kept/a/SKILL.md", "2")
		}},
		{"deleting the record passes all", "a project ready", func(w *watched) {
			w.shellWrite(projectSkill, "1")
			w.must(os.Remove(w.path("review.json")))
			w.command(idle)
		}},
		{"all wait while the record is broken", "a project held", func(w *watched) { byHand(w, "1"); w.write("review.json", "{") }},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := newWatched(t)
			tt.story(w)
			w.wantSkills(tt.want)
		})
	}
}

func TestAHeldSkillIsPassedAsItWasShown(t *testing.T) {
	w := newWatched(t)
	w.shellWrite(projectSkill, "ONE")
	w.has(w.Index(w.workspace, nil)+w.call(`{"name":"a"}`)+w.send("load a"), "held", "!About", "!ONE")
	w.has(w.send("show a"), "ONE")
	w.shellWrite(projectSkill, "TWO")
	w.has(w.send("pass a"), "changed since")

	project := w.workspace
	w.workspace = w.path("chat") // a notification is answered from anywhere
	w.has(w.send("show a")+w.send("pass a"), "TWO", "Passed")
	w.workspace = project
	w.has(w.call(`{"name":"a"}`), "TWO")
	w.command(func() {
		w.write("work/.kalo/skills/b.md", text("b", "1"))
		w.write("work/.kalo/skills/c.md", text("c", "1"))
	})
	w.has(w.send("show b"), "held", "!Its files")
	w.has(w.send("pass *")+w.Index(w.workspace, nil), "About b", "About c")
	if !slices.Equal(w.told, []string{"a", "b, c"}) {
		t.Errorf("the user was told of %q", w.told)
	}
}

func TestASkillThatWasHeldHalfMadeIsToldOfOnceItIsWhole(t *testing.T) {
	w := newWatched(t)
	w.shellWrite("work/.agents/skills/a/run.sh", "1")
	w.restart()
	w.fileTool(projectSkill, "2")
	w.fileTool(projectSkill, "3")
	w.wantSkills("a project held")
	if !slices.Equal(w.told, []string{"a"}) {
		t.Errorf("the user was told of %q", w.told)
	}
}

func TestTheRecordForgetsTheSkillsOfAWorkspaceThatItDrops(t *testing.T) {
	w := newWatched(t)
	w.write(projectSkill, text("a", "1"))
	w.command(func() {})
	w.must(w.inReview(func(r *review) error {
		for i := range maxWorkspaces {
			r.Workspaces = append(r.Workspaces, w.path(fmt.Sprint(i)))
		}
		return nil
	}))
	w.has(w.read("review.json"), "999", "!.agents")
}

// BenchmarkWatch is what the review adds to one call.
func BenchmarkWatch(b *testing.B) {
	for _, count := range []int{10, 1000} {
		w := newWatched(b)
		w.fill(count, "s")
		w.age()
		for name, paths := range map[string][]string{"command": nil, "edit": {w.path("work/main.go")}} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				w.command(func() {})
				for b.Loop() {
					w.run(w.workspace, paths, func() {})
				}
			})
		}
	}
}
