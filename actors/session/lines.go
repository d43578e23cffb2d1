package session

import (
	"slices"

	"kalo/internal/attach"
	"kalo/internal/transcript"
)

// linesOf returns the last limit lines of a path, and how many come before them.
func linesOf(path []*transcript.Entry, limit int) (lines []Line, earlier int) {
	lines = []Line{}
	var notes []Note
	for _, e := range slices.Backward(path) {
		if len(lines) >= limit {
			if isLine(e) {
				earlier++
			}
		} else if line, ok := lineOf(e); ok {
			slices.Reverse(notes)
			line.Notes, notes = notes, nil
			lines = append(lines, line)
		} else if note, ok := noteOf(e); ok {
			notes = append(notes, note)
		}
	}
	slices.Reverse(lines)
	return lines, earlier
}

func isLine(e *transcript.Entry) bool {
	return e.CustomType == typeAside || e.Display || e.Type == transcript.TypeMessage && e.ForModel() != nil
}

// lineOf returns an entry as people see it, if they see it as a message.
func lineOf(e *transcript.Entry) (Line, bool) {
	line := Line{ID: e.ID, Time: e.Timestamp}
	switch {
	case !isLine(e):
		return line, false
	case e.CustomType == typeAside:
		said := dataOf[aside](e)
		line.Role, line.Text = said.Role, said.Text
		return line, true
	}
	m := e.ForModel()
	if m == nil {
		return line, false
	}
	switch line.Role = m.Role; m.Role {
	case transcript.RoleUser:
		line.Text, line.Attachments = attach.Split(m.Content)
	case transcript.RoleAssistant:
		line.Text, line.Reasoning = m.Content.Text(), m.Content.Thinking()
		for _, call := range m.Content.Calls() {
			line.Calls = append(line.Calls, Call{call.ID, call.Name, call.Arguments})
		}
	case transcript.RoleToolResult:
		line.Role, line.Text = "tool", m.Content.Text()
		line.CallID, line.Tool, line.Failed, line.Details = m.ToolCallID, m.ToolName, m.IsError, detailsOf(m)
	}
	return line, true
}

// noteOf returns an entry as people see it, if they see it as a remark by Kalo.
func noteOf(e *transcript.Entry) (Note, bool) {
	switch {
	case e.Type == transcript.TypeCompaction:
		return Note{Kind: "compaction", Text: e.Summary}, true
	case e.CustomType == typeFolds:
		return Note{Kind: "compaction", Text: describeFolds(dataOf[[]fold](e))}, true
	case e.CustomType == typeNote:
		return dataOf[Note](e), true
	case e.CustomType == typeReport:
		return Note{Kind: "report", Report: new(dataOf[Report](e))}, true
	default:
		return Note{}, false
	}
}
