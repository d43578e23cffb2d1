//go:build unix

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

func wantAnswer(t *testing.T, got harness.Result, answer string) {
	t.Helper()
	if got.Code != 0 || got.Stdout != answer+"\n" {
		t.Errorf("got %+v; want code 0, and %q alone on stdout", got, answer)
	}
}

func TestRunPrintsOnlyTheAnswer(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		harness.WriteFile(t, k.InProject("a.txt"), "forty-two")
		k.Script(func(r llmtest.Request) llmtest.Reply {
			if r.Last().Role == "tool" {
				return llmtest.Reply{Reasoning: "So be it.", Text: "答案是 42。"}
			}
			return llmtest.Reply{Text: "Let me look.", Calls: []llmtest.Call{{Name: "read_file", Arguments: `{"path":"a.txt"}`}}}
		})
		result := k.Run("run", "what is the answer?")
		wantAnswer(t, result, "答案是 42。")
		wantIn(t, result.Stderr, "read_file")
		wantAnswer(t, k.Run("-p", "what is the answer?"), "答案是 42。")

		report := decode[struct{ Session, Text, Outcome string }](t, []byte(k.Run("run", "--json", "--session", "s", "and now?").Stdout))
		wantLines(t, []string{report.Session, report.Text, report.Outcome}, "s", "答案是 42。", "answered")
	})
}

func TestRunFailsWithOneSentence(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		wantFailure := func(cause string, args ...string) {
			t.Helper()
			result := k.Run(args...)
			if result.Code == 0 || result.Stdout != "" {
				t.Errorf("kalo %q gave %+v; want a failure, and nothing on stdout", args, result)
			}
			wantSentence(t, result.Stderr, cause)
		}
		wantFailure("no model", "run", "hello")
		k.Script(func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Status: http.StatusPaymentRequired, Body: `{"error":{"message":"Insufficient Balance"}}`}
		})
		wantFailure("Insufficient Balance", "run", "hello")
		wantFailure("acceptEdits", "run", "--mode", "reckless", "hello")
		wantFailure("nobody", "run", "--model", "nobody/small", "hello")
		wantFailure("missing.pdf", "run", "--attach", "missing.pdf", "hello")

		result := k.Run("run", "--json", "hello")
		if report := decode[struct{ Outcome string }](t, []byte(result.Stdout)); result.Code == 0 || report.Outcome != "failed" {
			t.Errorf("with --json, a failure gave %+v", result)
		}
	})
}

func TestRunWithNoTerminalDeniesWhatNeedsApproval(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(harness.Rules(`
			Denied => I may not.
			save => call write_file {"path": "a.txt", "content": "a"}
			tidy => call bash {"command": "rm a.txt"}
			a.txt => Done.`))
		wantAnswer(t, k.Run("run", "save"), "I may not.")
		if _, err := os.Stat(k.InProject("a.txt")); err == nil {
			t.Fatal("the file was written unapproved")
		}
		wantAnswer(t, k.Run("run", "--mode", "acceptEdits", "save"), "Done.")
		wantAnswer(t, k.Run("run", "--mode", "acceptEdits", "tidy"), "I may not.")
		wantLines(t, []string{harness.ReadFile(t, k.InProject("a.txt"))}, "a")
	})
}

func TestRunUsesTheCallersFolderAndEnvironment(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(harness.Rules(`where => call bash {"command": "printf '%s in %s' \"$GREETING\" \"$(pwd -P)\""}`))
		k.Setenv("GREETING", "你好")
		k.Project = k.InProject("我的 项目")
		check(t, os.Mkdir(k.Project, 0o700))
		wantAnswer(t, k.Run("run", "--mode", "bypass", "where"), "Heard: 你好 in "+k.Project)
	})
}

func TestRunContinuesTheLastSessionOfItsFolder(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(func(r llmtest.Request) llmtest.Reply {
			var heard []string
			for _, message := range r.Messages {
				if message.Role == "user" {
					heard = append(heard, message.Text)
				}
			}
			return llmtest.Say(strings.Join(heard, ", "))
		})
		wantAnswer(t, k.Run("run", "one"), "one")
		wantAnswer(t, k.Run("run", "two"), "two")
		wantAnswer(t, k.Run("run", "--workspace", t.TempDir(), "--continue", "elsewhere"), "elsewhere")
		wantAnswer(t, k.Run("run", "--continue", "three"), "two, three")
	})
}

func TestRunAttachesAChineseWordFileAsText(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(harness.Rules(""))
		path := filepath.Join(t.TempDir(), "合同.docx")
		harness.WriteFile(t, path, harness.ReadFile(t, "testdata/contract.docx"))
		wantIn(t, k.Run("run", "--attach", path, "总结一下").Stdout, "总结一下", "合同.docx", "采购合同", "繁體字與 café")
	})
}
