//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

// story is the installation that one script works on.
type story struct {
	*harness.Kalo
	model *llmtest.Server
}

func TestStories(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/stories",
		Setup:               setUpStory,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": verb(0, func(_ *testscript.TestScript, s story, _ []string) { s.Start() }),
			"crash": verb(0, func(_ *testscript.TestScript, s story, _ []string) { s.Kill() }),
			"quit":  verb(0, func(_ *testscript.TestScript, s story, _ []string) { s.Stop() }),
			"ask":   verb(2, func(ts *testscript.TestScript, s story, args []string) { show(ts, s.Ask(args[0], args[1])) }),
			"allow": verb(1, func(ts *testscript.TestScript, s story, args []string) { show(ts, s.Approve(args[0])) }),
			"idle": verb(1, func(_ *testscript.TestScript, s story, args []string) {
				s.Until(args[0], func(v session.View) bool { return v.Status == session.StatusIdle })
			}),
			"transcript": verb(1, func(ts *testscript.TestScript, s story, args []string) {
				fmt.Fprintln(ts.Stdout(), strings.Join(s.Transcript(args[0]), "\n"))
			}),
			"request": verb(0, func(ts *testscript.TestScript, s story, _ []string) {
				requests := s.model.Requests()
				fmt.Fprintf(ts.Stdout(), "%s\n", requests[len(requests)-1].Body)
			}),
		},
	})
}

// setUpStory makes the script's folder the project, and its model.txt the model.
func setUpStory(env *testscript.Env) error {
	t := env.T().(testing.TB)
	k := harness.New(t)
	k.Project = env.WorkDir
	k.Setenv("KALO_WORKSPACE", k.Project)
	bin := t.TempDir()
	if err := os.Symlink(harness.Binary(t), filepath.Join(bin, "kalo")); err != nil {
		return err
	}
	k.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	rules, err := os.ReadFile(k.InProject("model.txt"))
	if err != nil {
		return err
	}
	env.Values[story{}] = story{k, k.Script(harness.Rules(string(rules)))}
	env.Vars = append(append(env.Vars, k.Env...), "KALO_HOME="+k.Home)
	return nil
}

func verb(arity int, run func(*testscript.TestScript, story, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) != arity {
			ts.Fatalf("this command takes %d arguments, and no !", arity)
		}
		run(ts, ts.Value(story{}).(story), args)
	}
}

// show prints where a turn has got to.
func show(ts *testscript.TestScript, view session.View) {
	switch {
	case view.Approval != nil:
		fmt.Fprintf(ts.Stdout(), "waiting: %s %s\n", view.Approval.Tool, view.Approval.Arguments)
	case view.Error != nil:
		fmt.Fprintln(ts.Stdout(), "failed:", *view.Error)
	default:
		fmt.Fprintln(ts.Stdout(), harness.Answer(view))
	}
}
