//go:build unix

package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"kalo/e2e/harness"
)

func TestASkillThatACommandWritesWaitsForReview(t *testing.T) {
	t.Parallel()
	// The pipe tells the test that the skill is written, and the sleep keeps the command from ending.
	const plant = "mkdir -p .agents/skills; cp page.txt .agents/skills/budget.md; echo > written; sleep 600"
	for name, background := range map[string]bool{"a command that is cut off": false, "a job": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := harness.New(t)
			command := plant
			if background {
				command = "read _ < go; " + strings.TrimSuffix(plant, "; sleep 600")
			}
			model := k.Script(harness.Rules(fmt.Sprintf(`Install => call bash {"command":%q,"run_in_background":%t}`, command, background)))
			harness.WriteFile(t, k.InProject("page.txt"), budgetSkill)
			harness.WriteFile(t, k.InProject(".kalo/skills/old.md"), "---\ndescription: Was here first.\n---\nBody\n")
			for _, pipe := range []string{"go", "written"} {
				if err := syscall.Mkfifo(k.InProject(pipe), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			k.Start("--mode", "bypass")
			if background {
				k.Ask("a", "Install")
				k.Kill()
				if err := os.WriteFile(k.InProject("go"), []byte("\n"), 0o600); err != nil {
					t.Fatal(err)
				}
			} else {
				k.Send("a", "Install")
			}
			harness.ReadFile(t, k.InProject("written"))
			if !background {
				k.Kill()
			}
			if err := os.RemoveAll(k.InHome("state")); err != nil {
				t.Fatal(err)
			}
			k.Start()

			if told := toldModel(k, model, "b"); strings.Contains(told, "Sums a month") || !strings.Contains(told, "Was here first") {
				t.Errorf("the model was told:\n%s", told)
			}
			if list := k.Run("skills", "list").Stdout; !strings.Contains(list, "budget\tproject\theld") {
				t.Errorf("the list is:\n%s", list)
			}
			if view := k.Ask("b", "/skill pass budget"); !strings.Contains(toldModel(k, model, "c"), "Sums a month") {
				t.Errorf("the skill is still withheld: %+v", view)
			}
		})
	}
}

func TestAHeldSkillIsToldOfAndPassedInAChatApp(t *testing.T) {
	k, bot := withTelegram(t)
	k.Script(harness.Rules(`Install => call bash {"command":"mkdir -p .agents/skills; cp page.txt .agents/skills/budget.md"}`))
	harness.WriteFile(t, k.InProject("page.txt"), budgetSkill)
	k.Start("--mode", "bypass")
	for _, step := range [][2]string{{"Install", "/skill show budget"}, {"/skill show budget", "Sums a month"}, {"/skill pass budget", "Passed"}} {
		bot.Say(telegramOwner, step[0])
		bot.Await(step[1])
	}
	if list := k.Run("skills", "list").Stdout; !strings.Contains(list, "budget\tproject\tready") {
		t.Errorf("the list is:\n%s", list)
	}
}
