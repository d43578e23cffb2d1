package editor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/session"
	"kalo/internal/toolspec"
)

// display turns a session's lines into the updates that an editor shows.
type display struct {
	send      func(acp.SessionUpdate)
	workspace string

	draft         session.Draft // the id and number of the last delta shown
	text, thought stream
	// gap goes before the next text: editors run neighbouring chunks together.
	gap     string
	open    []*call // in the order in which they run
	retryAt time.Time
}

func newDisplay(send func(acp.SessionUpdate), workspace string) *display {
	return &display{send: send, workspace: workspace}
}

func (d *display) replay(view session.View) {
	if view.Earlier > 0 {
		d.remark(fmt.Sprintf("%d earlier messages are not shown.", view.Earlier))
	}
	for _, line := range view.Messages {
		d.line(line)
		for _, note := range line.Notes {
			if d.note(note); note.Report != nil {
				d.remark(note.Report.Error)
			}
		}
	}
	if view.Status != session.StatusIdle {
		d.remark("This session is still at work. Your next message waits for it, and brings up any approval that it needs.")
	}
}

// delta shows nothing past a missed delta; the line brings the rest.
func (d *display) delta(delta session.Draft) {
	if delta.ID != d.draft.ID {
		d.draft = session.Draft{ID: delta.ID}
		d.text.rewind()
		d.thought.rewind()
	}
	if delta.N == d.draft.N+1 {
		d.draft.N++
		d.think(d.thought.add(delta.Reasoning))
		d.say(d.text.add(delta.Text))
	}
}

func (d *display) line(line session.Line) {
	switch line.Role {
	case "user":
		text := line.Text
		if len(line.Attachments) > 0 {
			text += "\n\nAttached: " + strings.Join(line.Attachments, ", ")
		}
		d.send(acp.UpdateUserMessageText(text))
		d.gap = ""
	case "assistant":
		d.think(d.thought.end(line.Reasoning))
		d.say(d.text.end(line.Text))
		if line.Text != "" {
			d.gap = "\n\n"
		}
		for _, c := range line.Calls {
			// Some providers use the same call ids in every reply.
			d.open = append(d.open, &call{Call: c, id: acp.ToolCallId(line.ID + "/" + c.ID), workspace: d.workspace})
			d.send(d.open[len(d.open)-1].announce())
			d.gap = ""
		}
	case "tool":
		if i := slices.IndexFunc(d.open, func(c *call) bool { return c.ID == line.CallID }); i >= 0 {
			d.send(d.open[i].finish(line))
			d.open = slices.Delete(d.open, i, i+1)
		}
		if line.Tool == "todo" && !line.Failed {
			d.send(planOf(line.Details.Todos))
		}
	}
	if len(d.open) > 0 && !d.open[0].running {
		d.open[0].running = true
		d.send(acp.UpdateToolCall(d.open[0].id, acp.WithUpdateStatus(acp.ToolCallStatusInProgress)))
	}
}

func (d *display) note(note session.Note) {
	if note.Kind == "compaction" {
		note.Text = "Summarised older messages to make room."
	}
	d.remark(note.Text)
}

// retry explains a silence. In the middle of a reply, it would break up the text.
func (d *display) retry(retry *session.Retry) {
	if retry != nil && !retry.At.Equal(d.retryAt) && len(d.text.shown) == 0 {
		d.retryAt = retry.At
		d.remark("Trying again: " + retry.Reason)
	}
}

// remark shows what Kalo itself says, as a quotation.
func (d *display) remark(text string) {
	if text == "" {
		return
	}
	if len(d.text.shown) > 0 {
		d.gap = "\n\n"
	}
	d.say("> " + strings.ReplaceAll(text, "\n", "\n> "))
	d.gap = "\n\n"
}

func (d *display) say(text string) {
	if text != "" {
		d.send(acp.UpdateAgentMessageText(d.gap + text))
		d.gap = ""
	}
}

func (d *display) think(text string) {
	if text != "" {
		d.send(acp.UpdateAgentThoughtText(text))
	}
}

func planOf(todos []toolspec.Todo) acp.SessionUpdate {
	entries := []acp.PlanEntry{}
	for _, todo := range todos {
		status := acp.PlanEntryStatusPending
		switch todo.Status {
		case "doing":
			status = acp.PlanEntryStatusInProgress
		case "done":
			status = acp.PlanEntryStatusCompleted
		}
		entries = append(entries, acp.PlanEntry{Content: todo.Text, Priority: acp.PlanEntryPriorityMedium, Status: status})
	}
	return acp.UpdatePlan(entries...)
}
