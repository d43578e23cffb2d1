package transcript

import (
	"fmt"
	"slices"
	"strings"
)

// Context returns the entries of path that a model is shown: the newest compaction,
// the entries that it kept, and all that follow it. With no compaction it is path itself.
func Context(path []*Entry) []*Entry {
	at := len(path) - 1
	for at >= 0 && path[at].Type != TypeCompaction {
		at--
	}
	if at < 0 {
		return path
	}
	compaction, kept := path[at], path[:0]
	for i := at - 1; i >= 0; i-- {
		if path[i].ID == compaction.FirstKeptEntryID {
			kept = path[i:at]
			break
		}
	}
	context := append(make([]*Entry, 0, len(kept)+len(path)-at), compaction)
	for _, e := range kept {
		if e.Type != TypeCompaction {
			context = append(context, e)
		}
	}
	return append(context, path[at+1:]...)
}

// ForModel returns what the entry adds to a model's context, as a user, assistant or
// toolResult message, or nil. An entry of a Log gives the same pointer each time.
func (e *Entry) ForModel() *Message {
	if e.forModel != nil {
		return e.forModel
	}
	switch e.Type {
	case TypeMessage:
		return e.messageForModel()
	case TypeCompaction:
		return e.summary("The earlier part of this conversation was replaced by this summary.")
	case TypeBranchSummary:
		return e.summary("This conversation came back from another branch, which this summary describes.")
	case TypeCustomMessage:
		return e.userTurn(e.Content)
	}
	return nil
}

func (e *Entry) messageForModel() *Message {
	m := e.Message
	if m == nil {
		return nil
	}
	switch {
	case m.Role == RoleToolResult, // even an empty one answers its call
		m.Role == RoleUser && m.Content.saysSomething(),
		m.Role == RoleAssistant && m.StopReason != StopError && m.Content.saysSomething():
		return m
	case m.Role == RoleCustom:
		return e.userTurn(m.Content)
	case m.Role == RoleBash && !m.ExcludeFromContext:
		return e.userTurn(Text(describeCommand(m)))
	}
	return nil
}

func (e *Entry) summary(introduction string) *Message {
	if e.Summary == "" {
		return nil
	}
	return e.userTurn(Text(introduction + "\n\n<summary>\n" + e.Summary + "\n</summary>"))
}

func (e *Entry) userTurn(content Content) *Message {
	if !content.saysSomething() {
		return nil
	}
	return &Message{Role: RoleUser, Content: content, Timestamp: e.Timestamp.UnixMilli()}
}

// saysSomething is false for blank text and bare reasoning, which providers refuse as a turn.
func (c Content) saysSomething() bool {
	return slices.ContainsFunc(c, func(b Block) bool {
		return b.Type == BlockImage || b.Type == BlockToolCall || b.Type == BlockText && strings.TrimSpace(b.Text) != ""
	})
}

func describeCommand(m *Message) string {
	text := fmt.Sprintf("I ran a command.\n<command>\n%s\n</command>\n<output>\n%s\n</output>", m.Command, m.Output)
	switch {
	case m.Cancelled:
		return text + "\nI cancelled it."
	case m.ExitCode != 0:
		return fmt.Sprintf("%s\nIt exited with code %d.", text, m.ExitCode)
	}
	return text
}
