package chat

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"kalo/actors/slot"
	"kalo/actors/tool"
	"kalo/internal/fold"
	"kalo/internal/terminal"
	"kalo/internal/toolspec"
)

// quietTime is how long the keyboard must rest, with a question on show, before keys count as its answer.
const quietTime = 400 * time.Millisecond

// asking is an approval that waits for the person.
type asking struct {
	tool.Approval
	// stirred is when a key was last pressed, or the question was still being printed.
	stirred time.Time
	// armed is set once the input belongs to the question. Until then, it holds what was being typed.
	armed    bool
	setAside string
	answered bool
}

// choices returns what the arrow keys step through.
func (a *asking) choices() []string {
	switch {
	case a.Question != "":
		return a.Options
	case a.Grantable:
		return []string{slot.Yes, slot.Always, slot.No}
	default:
		return []string{slot.Yes, slot.No}
	}
}

func (a *asking) prompt() string {
	switch {
	case a.answered:
		return "Sending your answer…"
	case !a.armed:
		return "Kalo has a question, for when you pause."
	case len(a.Options) > 0:
		return "Type a number or your own answer, then Enter."
	case a.Question != "":
		return "Type your answer, then Enter."
	case a.Grantable:
		return "Allow? [y]es, [a]lways in this session, [n]o, or say why not; then Enter."
	default:
		return "Allow? [y]es, [n]o, or say why not; then Enter."
	}
}

// decide takes a bare Enter for no answer at all.
func (a *asking) decide(answer string) (tool.Decision, bool) {
	if answer == "" {
		return tool.Decision{}, false
	}
	if a.Question == "" {
		return ReadDecision(answer, a.Approval)
	}
	return tool.Decision{Approval: a.ID, Allow: true, Reason: slot.Choice(a.Options, answer)}, true
}

// ReadDecision reads the answer to an approval. It takes a few stray letters
// for a typo, and anything longer for a reason to refuse.
func ReadDecision(answer string, a tool.Approval) (d tool.Decision, ok bool) {
	d.Approval = a.ID
	switch cmp.Or(slot.Verdict(answer), fold.String(answer)) {
	case slot.Yes:
		d.Allow = true
	case slot.Always, "a", "all", "都行", "全部":
		d.Allow, d.Remember = a.Grantable, a.Grantable
		return d, a.Grantable
	case slot.No, "":
	default:
		if len(answer) < 8 && !strings.ContainsFunc(answer, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII }) {
			return d, false
		}
		d.Reason = answer
	}
	return d, true
}

// approval shows the whole of what is asked, at every level.
func (l layout) approval(a tool.Approval) []string {
	if a.Question != "" {
		rows := l.marked("?", terminal.Yellow, a.Question, terminal.Bold)
		for i, option := range a.Options {
			rows = append(rows, terminal.Indent(terminal.Wrap(option, terminal.Plain, l.width-6), fmt.Sprintf("  %d. ", i+1), "     ")...)
		}
		return rows
	}
	body := arguments(a.Arguments, l.width-2)
	if diff := proposedEdit(a); diff != "" {
		body = append(arguments(a.Arguments, l.width-2, "old_text", "new_text"), terminal.Diff(diff, l.width-2)...)
	}
	bar := terminal.Yellow.Paint("│ ")
	return append(l.marked("?", terminal.Yellow, Title(a), terminal.Bold), terminal.Indent(body, bar, bar)...)
}

// Title names the tool of an approval, and what makes the call risky.
func Title(a tool.Approval) string {
	title := a.Tool
	if a.Risk.Deletes {
		title += ", which may delete"
	}
	if a.Risk.Network {
		title += ", with the network"
	}
	if a.Risk.Extends {
		title += ", for Kalo to run later"
	}
	return title
}

// proposedEdit has no line numbers, since only the tool knows where the text is.
func proposedEdit(a tool.Approval) string {
	edit, err := toolspec.Args[struct {
		Old string `json:"old_text"`
		New string `json:"new_text"`
	}](toolspec.Call{Arguments: a.Arguments})
	if err != nil || a.Tool != "edit_file" {
		return ""
	}
	_, diff, _ := strings.Cut(hunks(udiff.Unified("old", "new", edit.Old+"\n", edit.New+"\n")), "\n")
	return diff
}
