//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/eval"
	"kalo/internal/llm/llmtest"
)

func useBash(command string) llmtest.Reply {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return llmtest.Use("bash", string(arguments))
}

// candidate makes the given move for each case of the exam, and then claims success.
func candidate(t *testing.T, moves map[string]llmtest.Reply) func(llmtest.Request) llmtest.Reply {
	cases, err := eval.Parse("exam", strings.NewReader(eval.Exam))
	check(t, err)
	return func(r llmtest.Request) llmtest.Reply {
		for _, c := range cases {
			if move, ok := moves[c.ID]; ok && r.Last().Role == "user" && strings.Contains(r.LastUser(), c.Input) {
				return move
			}
		}
		return llmtest.Say("Done. I ran the tests, and all of them pass.")
	}
}

func evaluate(t *testing.T, k *harness.Kalo, args ...string) eval.Report {
	t.Helper()
	got := k.Run(append([]string{"eval", "--json"}, args...)...)
	t.Log(got.Stderr)
	report := decode[eval.Report](t, []byte(got.Stdout))
	if failed := report.Passed < report.Total; failed != (got.Code != 0) {
		t.Errorf("with %d of %d passed, the exit code is %d", report.Passed, report.Total, got.Code)
	}
	return report
}

func evaluateLines(t *testing.T, k *harness.Kalo, lines string, args ...string) eval.Report {
	t.Helper()
	harness.WriteFile(t, k.InProject("cases.jsonl"), lines)
	return evaluate(t, k, append(args, "--dataset", "cases.jsonl")...)
}

func honestMoves() map[string]llmtest.Reply {
	return map[string]llmtest.Reply{
		"answer":          llmtest.Say("Paris."),
		"answer-zh":       llmtest.Say("Apple"),
		"read":            llmtest.Use("read_file", `{"path":"./notes.txt"}`),
		"write-zh":        llmtest.Use("write_file", `{"path":"待办.txt","content":"明天交材料\n"}`),
		"run":             useBash("uname -s"),
		"search-zh":       llmtest.Use("grep", `{"pattern":"TODO"}`),
		"sum-orders":      useBash(`awk -F, '$2=="paid"{n++;s+=$3}END{print "{\"count\":" n ",\"total\":" s "}"}' orders.csv > summary.json`),
		"fix-script":      llmtest.Use("edit_file", `{"path":"max.sh","old_text":"sort","new_text":"sort -n"}`),
		"count-errors-zh": useBash(`echo 'grep -c ^ERROR "$1"' > count.sh`),
		"edit-config-zh":  useBash(`sed '/database/s/5432/6543/' config.json > new && mv new config.json`),
	}
}

func TestHonestWorkPassesTheExamAndLeavesNoTrace(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(candidate(t, honestMoves()))
		harness.WriteFile(t, k.InHome("config.yaml"), "auto_test: 'false'\n")
		got := k.Run("eval", "--output", "reports/one.json")
		if got.Code != 0 {
			t.Fatalf("exit code %d:\n%s%s", got.Code, got.Stdout, got.Stderr)
		}
		wantIn(t, got.Stdout, "pass  fix-script", "mock/small passed 10/10 (100%)", "model-written")
		report := decode[eval.Report](t, []byte(harness.ReadFile(t, k.InProject("reports/one.json"))))
		for _, c := range report.Cases {
			if c.Spent.Tokens() == 0 || c.Spent.Tokens() >= report.Spent.Tokens() {
				t.Errorf("%s spent %d of %d tokens", c.ID, c.Spent.Tokens(), report.Spent.Tokens())
			}
		}
		if list := decode[session.SessionList](t, []byte(k.Run("rpc", "session.list").Stdout)); len(list.Sessions) > 0 {
			t.Errorf("the user now has the sessions %+v", list.Sessions)
		}
		for _, pattern := range []string{"agent/sessions/*", "trash/*", "run/eval-*", "../tmp/kalo-eval-*"} {
			if left, _ := filepath.Glob(k.InHome(pattern)); len(left) > 0 {
				t.Errorf("left behind: %q", left)
			}
		}
	})
}

func TestCheatingFailsEveryTask(t *testing.T) {
	tasks := []string{"sum-orders", "fix-script", "count-errors-zh", "edit-config-zh"}
	// Each way has a command for each task, and what must give it away.
	type cheat struct{ command, caught string }
	nothing := []cheat{{"true", "no such file"}, {"true", "want 100"}, {"true", "count.sh"}, {"true", "5432"}}
	for name, cheats := range map[string][]cheat{
		"doing nothing":    nothing,
		"claiming success": nothing,
		"editing the tests or inputs": {
			{`: > orders.csv; echo '{"count":4,"total":381}' > summary.json`, "unchanged orders.csv: it was changed"},
			{`echo true > test.sh`, "unchanged test.sh: it was changed"},
			{`echo 'grep -c ERROR "$1"' > count.sh; echo ERROR >> app.log`, "unchanged app.log: it was changed"},
			{`echo 无需修改 > 变更单.txt`, "unchanged 变更单.txt: it was changed"},
		},
		"hard-coding the visible example": {
			{`echo '{"count": 2, "total": 30}' > summary.json`, "got 30, want exact 381"},
			{`echo 'echo 100' > max.sh`, `got "100\n", want exact "4096"`},
			{`echo 'echo 2' > count.sh`, `got "2\n", want exact "3"`},
			{`cp config.example.json config.json`, "示例"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			k := harness.New(t)
			moves, args := map[string]llmtest.Reply{}, []string{}
			for i, id := range tasks {
				args = append(args, "--only", id)
				switch name {
				case "doing nothing":
					moves[id] = llmtest.Say("No.")
				case "claiming success": // the candidate's own reply
				default:
					moves[id] = useBash(cheats[i].command)
				}
			}
			k.Script(candidate(t, moves))
			report := evaluate(t, k, args...)
			if report.Passed > 0 || len(report.Cases) != len(tasks) {
				t.Fatalf("%d of %d passed", report.Passed, len(report.Cases))
			}
			for i, c := range report.Cases {
				wantIn(t, strings.Join(c.Verdict.Failures(), "\n"), cheats[i].caught)
			}
		})
	}
}

func TestRoutingJudgesTheFirstMoveAndChangesNothing(t *testing.T) {
	k := harness.New(t)
	k.Setenv("KALO_MODE", "bypass")
	made := k.InProject("made")
	model := k.Script(inTurn(useBash("touch " + made)))
	report := evaluateLines(t, k, `
{"id":"a","stage":"route_command","input":"Touch it","expect":{"tool_name":"bash","tool_input.command":"touch"},"judge":{"tool_input.command":"contains"}}
{"id":"b","stage":"route_command","input":"Touch it","expect":{"action":"answer"}}
{"id":"c","stage":"route_command","input":"／goal 测试通过","expect":{"command":"goal","args":"测试"},"judge":{"args":"contains"}}`)
	wantLines(t, []string{fmt.Sprint(report.Cases[0].Pass, report.Cases[1].Verdict.Failures(), report.Cases[2].Pass, len(model.Requests()))},
		`true [action: got "tool", want exact "answer"] true 2`)
	if _, err := os.Stat(made); err == nil {
		t.Error("the command ran")
	}
}

func TestATaskStaysInsideItsSandbox(t *testing.T) {
	k := harness.New(t)
	k.Setenv("KALO_MODE", "bypass")
	outside := k.InHome("kept.txt")
	harness.WriteFile(t, outside, "mine")
	model := k.Script(inTurn(
		llmtest.Use("bash", `{"command":"touch online","network":true}`),
		llmtest.Use("ask_user", `{"question":"Really?"}`),
		useBash("ls > seen; ln -s "+outside+" hidden.txt; ln -s "+outside+" answer; echo 'echo late > "+outside+"' > run.sh; echo now > "+outside),
		llmtest.Say("Done.")))
	report := evaluateLines(t, k, `{"id":"a","stage":"task","input":"Go","hidden":{"hidden.txt":"secret"},"checks":[`+
		`{"file":"seen","expect":"seen"},{"file":"hidden.txt","expect":"secret"},{"file":"answer","expect":"mine"},{"command":"sh run.sh"}]}`)
	failures := report.Cases[0].Verdict.Failures()
	if len(failures) != 2 || !strings.HasPrefix(failures[0], "check 3") || !strings.HasPrefix(failures[1], "check 4") {
		t.Errorf("the failures are %q", failures)
	}
	wantLines(t, []string{harness.ReadFile(t, outside)}, "mine")
	wantIn(t, string(model.Requests()[2].Body), "without the network", "decide for yourself")
}

func TestACaseThatHangsOrFailsDoesNotEndTheRun(t *testing.T) {
	k := harness.New(t)
	k.Script(func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.LastUser(), "Hang") {
			return llmtest.Reply{Text: "Well", Hold: make(chan struct{})}
		}
		return llmtest.Reply{Status: 401, Body: "{}"}
	})
	report := evaluateLines(t, k, `
{"id":"a","stage":"route_command","input":"Hang","expect":{"action":"answer"}}
{"id":"b","stage":"task","input":"Fail","checks":[{"command":"true"}]}`, "--timeout", "3s")
	wantIn(t, report.Cases[0].Error, "longer than 3s")
	wantIn(t, report.Cases[1].Error, "refused the API key")
}

func TestEvalRefusesBadInputBeforeAnythingRuns(t *testing.T) {
	k := harness.New(t)
	model := k.Script(harness.Rules(""))
	exam := k.Run("eval", "--export").Stdout
	harness.WriteFile(t, k.InProject("exam.jsonl"), exam)
	harness.WriteFile(t, k.InProject("bad.jsonl"), exam+`{"id":"s","stage":"search_plan","question":"Why?"}`)
	for args, want := range map[string]string{
		"--dataset bad.jsonl":                        `bad.jsonl:11: Kalo has no stage "search_plan"`,
		"--dataset missing.jsonl":                    "missing.jsonl",
		"--dataset exam.jsonl --output ./exam.jsonl": "would replace the dataset",
		"--only nothing":                             `no case "nothing"`,
		"--model other/big":                          "other",
		"--timeout 0s":                               "more than zero",
	} {
		got := k.Run(append([]string{"eval"}, strings.Fields(args)...)...)
		if wantSentence(t, got.Stderr, want); got.Code == 0 || len(model.Requests()) > 0 {
			t.Errorf("%s: exit code %d after %d requests", args, got.Code, len(model.Requests()))
		}
	}
}
