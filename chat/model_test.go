package chat

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"kalo/actors/session"
	"kalo/actors/tool"
	"kalo/internal/command"
	"kalo/internal/rpc"
	"kalo/internal/toolspec"
)

// recorder is a server that only notes the decisions that reach it.
type recorder struct {
	rpc.Client
	decisions []tool.Decision
}

func (r *recorder) Call(_ context.Context, _ string, params, _ any) error {
	if p, ok := params.(session.ApproveParams); ok {
		r.decisions = append(r.decisions, p.Decision)
	}
	return nil
}

func newTestModel(t *testing.T) (*model, *recorder) {
	server := &recorder{}
	m := newModel(t.Context(), server, Options{Show: Normal, HistoryFile: filepath.Join(t.TempDir(), "history")})
	m.watcher, m.commands = &watcher{}, command.Table{Commands: append([]command.Command{{Name: "model"}, {Name: "mode"}}, Commands()...)}
	m.resize(80, 24)
	return m, server
}

// typeKeys presses each key, with a carriage return for Enter.
func typeKeys(m *model, keys string) {
	for _, r := range keys {
		key := tea.KeyPressMsg{Code: r}
		if r >= ' ' {
			key.Text = string(r)
		}
		if cmd := m.handle(key); r == '\r' && cmd != nil {
			cmd()
		}
	}
}

func ask(m *model, a tool.Approval) {
	m.apply(update{view: session.View{Summary: session.Summary{Status: session.StatusWaiting}, Approval: &a}})
}

func pause(m *model, d time.Duration) {
	m.out.waiting = nil
	time.Sleep(d)
	m.handle(frame{})
}

func TestOnlyKeysTypedAfterAPauseAnswerAnApproval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, server := newTestModel(t)
		typeKeys(m, "y")
		ask(m, tool.Approval{ID: "1", Tool: "bash"})
		typeKeys(m, "\r")
		for _, key := range "es\r\r" {
			pause(m, quietTime/2)
			typeKeys(m, string(key))
		}
		pause(m, quietTime)
		if typeKeys(m, "\r"); len(server.decisions) > 0 {
			t.Fatalf("earlier keys decided %+v", server.decisions)
		}

		typeKeys(m, "n\ry\r")
		ask(m, tool.Approval{ID: "2", Tool: "bash"})
		if typeKeys(m, "\r"); len(server.decisions) != 1 || server.decisions[0] != (tool.Decision{Approval: "1"}) {
			t.Errorf("decided %+v", server.decisions)
		}
		if got := m.input.text(); got != "yesy" {
			t.Errorf("what was typed has become %q", got)
		}
	})
}

func TestAQuestionTakesANumberOrAnyText(t *testing.T) {
	a := asking{Approval: tool.Approval{Question: "How many?", Options: []string{"3", "1", "a dozen"}}}
	for typed, want := range map[string]string{"２": "1", "1": "1", "4": "4", "no": "no"} {
		if got, ok := a.decide(typed); !ok || !got.Allow || got.Reason != want {
			t.Errorf("%s gave %+v", typed, got)
		}
	}
}

func TestCompletion(t *testing.T) {
	tests := []struct{ name, keys, want string }{
		{"a command is finished from a Chinese keyboard", "／SH\t", "/show "},
		{"a whole name beats a longer one", "/mode\t", "/mode "},
		{"so is a fixed argument", "/show v\t", "/show verbose "},
		{"a file's own name counts most", "see @ma\t", "see @cmd/main.go "},
		{"scattered letters will do", "@cmg\r", "@cmd/main.go "},
		{"a name with a space is quoted", "看＠报\t", `看@"docs/年度 报告.md" `},
		{"an accent is found as a Mac spells it", "@café\t", "@cafe\u0301.md "},
		{"an address is no mention", "me@ma\t", "me@ma"},
		{"a backslash makes Enter a new line", "a\\\rb", "a\nb"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m, _ := newTestModel(t)
			m.files = files{"mail/x", "cmd/main.go", "docs/年度 报告.md", "cafe\u0301.md"}
			if typeKeys(m, tt.keys); m.input.Value() != tt.want {
				t.Errorf("got %q, want %q", m.input.Value(), tt.want)
			}
		})
	}
}

func TestEachLevelShowsMore(t *testing.T) {
	parts := []string{"the answer", "bash seq", "my thoughts", "last row"}
	for level := Quiet; level <= Transcript; level++ {
		s := scrollback{layout: layout{level, 80}}
		s.line(session.Line{Role: "assistant", Reasoning: "my thoughts", Calls: []session.Call{{ID: "c", Tool: "bash", Arguments: []byte(`{"command":"seq"}`)}}})
		s.line(session.Line{Role: "tool", Tool: "bash", CallID: "c", Text: strings.Repeat("row\n", 100) + "last row"})
		s.line(session.Line{Role: "assistant", Text: "the answer"})
		for i, part := range parts {
			if shown := strings.Contains(ansi.Strip(strings.Join(s.waiting, "\n")), part); shown != (Level(i) <= level) {
				t.Errorf("at %v, whether %q is shown is %t", level, part, shown)
			}
		}
	}
}

func TestTheWordsThatAnswerOnAPhoneAnswerHereToo(t *testing.T) {
	for typed, want := range map[string]tool.Decision{
		"好的": {Allow: true}, "允许。": {Allow: true}, "Approve": {Allow: true}, "总是": {Allow: true, Remember: true}, "拒绝": {},
	} {
		if got, ok := ReadDecision(typed, tool.Approval{Grantable: true}); !ok || got != want {
			t.Errorf("%s gave %+v, %t", typed, got, ok)
		}
	}
}

func TestAnApprovalSaysWhatKaloWillRunLater(t *testing.T) {
	rows := layout{Quiet, 80}.approval(tool.Approval{Tool: "create_tool", Risk: toolspec.Risk{Extends: true}})
	if !strings.Contains(rows[0], "run later") {
		t.Errorf("got %q", rows)
	}
}
