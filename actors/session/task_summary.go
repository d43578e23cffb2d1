package session

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"kalo/actors/tool"
	"kalo/internal/clip"
	"kalo/internal/transcript"
)

const (
	summaryRows = 20   // under one heading
	rowBytes    = 160  // of a command, a call's arguments or a failure
	wordsBytes  = 2000 // of what no call would bring back: an answer, a report
)

// taskSummary is what a scratchpad comes to. Code writes it, so it costs nothing and invents nothing.
type taskSummary struct {
	read, changed, ran, used, failed, outputs, answers, reports, todos rows

	remark string // the last thing that the model said beside a call
}

// rows are distinct, and in order of their latest mention.
type rows struct {
	latest  []string
	earlier int
}

func (r *rows) add(row string) {
	r.latest = append(slices.DeleteFunc(r.latest, func(old string) bool { return old == row }), row)
	if len(r.latest) > summaryRows {
		r.latest, r.earlier = r.latest[1:], r.earlier+1
	}
}

func summariseTask(scratchpad []item) string {
	var s taskSummary
	calls := map[string]transcript.Block{}
	for _, it := range scratchpad {
		if m := it.message; m.Role == transcript.RoleToolResult {
			s.add(calls[m.ToolCallID], m)
			continue
		}
		s.remark = cmp.Or(strings.TrimSpace(it.message.Content.Text()), s.remark)
		for _, call := range it.message.Content.Calls() {
			calls[call.ID] = call
		}
	}
	return s.String()
}

func (s *taskSummary) add(call transcript.Block, result *transcript.Message) {
	text, details := strings.TrimSpace(result.Content.Text()), detailsOf(result)
	arguments := gjson.ParseBytes(call.Arguments)
	path, subject := arguments.Get("path").Str, cmp.Or(arguments.Get("command").Str, arguments.Raw)
	for _, file := range details.Outputs {
		s.outputs.add(quote(file, wordsBytes))
	}
	switch {
	case details.Session != "":
		s.reports.add(quote(text, wordsBytes))
	case details.Denied: // the text may hold the user's reason
		s.failed.add(fmt.Sprintf("%s %s: %s", result.ToolName, quote(cmp.Or(path, subject), rowBytes), quote(text, wordsBytes)))
	case result.IsError:
		s.failed.add(fmt.Sprintf("%s %s: %s", result.ToolName, quote(cmp.Or(path, subject), rowBytes), quote(text, 2*rowBytes)))
	case details.Todos != nil:
		s.todos = rows{}
		for _, todo := range details.Todos {
			if todo.Status != "done" {
				s.todos.add(quote(todo.Text, rowBytes))
			}
		}
	case call.Name == tool.Question().Name:
		s.answers.add(quote(subject, 2*rowBytes) + ": " + quote(text, wordsBytes))
	case call.Name == "read_file":
		s.read.add(quote(path, wordsBytes))
	case call.Name == "write_file", call.Name == "edit_file":
		s.changed.add(quote(path, wordsBytes))
	case call.Name == "bash":
		s.ran.add(quote(subject, rowBytes))
	default:
		s.used.add(result.ToolName + " " + quote(subject, rowBytes))
	}
}

// quote keeps both ends of a text, on one line, so that it cannot pass for a row or a heading.
func quote(text string, limit int) string {
	if len(text) > limit {
		text = clip.Head(text, limit/2) + "…" + clip.Tail(text, limit/2)
	}
	return strconv.Quote(text)
}

func (s *taskSummary) String() string {
	var text strings.Builder
	list := func(heading string, r rows) {
		if len(r.latest) == 0 {
			return
		}
		fmt.Fprintf(&text, "- %s: %s", heading, strings.Join(r.latest, ", "))
		if r.earlier > 0 {
			fmt.Fprintf(&text, ", and %d before these", r.earlier)
		}
		text.WriteString("\n")
	}
	list("Read", s.read)
	list("Changed", s.changed)
	list("Ran", s.ran)
	list("Also called", s.used)
	list("Failed", s.failed)
	list("Long output is kept in", s.outputs)
	list("Asked the user", s.answers)
	list("Subagents reported", s.reports)
	list("Left to do", s.todos)
	if s.remark != "" {
		fmt.Fprintf(&text, "- Last said: %s\n", quote(s.remark, wordsBytes))
	}
	return text.String()
}
