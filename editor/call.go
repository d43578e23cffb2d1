package editor

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"kalo/actors/session"
	"kalo/internal/clip"
	"kalo/internal/prose"
)

const (
	maxTitleRunes = 120
	// maxPreviewBytes bounds the file that is read to show what a write would replace.
	maxPreviewBytes = 1 << 20
)

// call is a tool call as the editor knows it.
type call struct {
	session.Call
	id        acp.ToolCallId
	workspace string
	running   bool
}

func (c *call) argument(name string) string { return gjson.GetBytes(c.Arguments, name).String() }

// describe returns the call's kind, and the argument that says most about it.
func (c *call) describe() (kind acp.ToolKind, subject string) {
	switch c.Tool {
	case "read_file", "list_directory":
		return acp.ToolKindRead, c.argument("path")
	case "write_file", "edit_file":
		return acp.ToolKindEdit, c.argument("path")
	case "grep", "glob":
		return acp.ToolKindSearch, c.argument("pattern")
	case "bash":
		return acp.ToolKindExecute, c.argument("command")
	case "web_fetch":
		return acp.ToolKindFetch, c.argument("url")
	case "web_search":
		return acp.ToolKindFetch, c.argument("query")
	case "todo":
		return acp.ToolKindThink, ""
	default:
		return acp.ToolKindOther, ""
	}
}

func (c *call) title() string {
	_, subject := c.describe()
	return clip.Line(c.Tool+" "+subject, maxTitleRunes)
}

func (c *call) path() string {
	path := c.argument("path")
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.workspace, path)
}

func (c *call) locations() []acp.ToolCallLocation {
	if kind, _ := c.describe(); kind != acp.ToolKindRead && kind != acp.ToolKindEdit {
		return nil
	}
	return []acp.ToolCallLocation{{Path: c.path()}}
}

func (c *call) announce() acp.SessionUpdate {
	kind, _ := c.describe()
	return acp.StartToolCall(c.id, c.title(), acp.WithStartKind(kind), acp.WithStartStatus(acp.ToolCallStatusPending),
		acp.WithStartLocations(c.locations()), acp.WithStartRawInput(c.Arguments))
}

// preview shows in full what a person is asked to allow, which a title may not.
func (c *call) preview() acp.ToolCallContent {
	switch c.Tool {
	case "edit_file":
		return acp.ToolDiffContent(c.path(), c.argument("new_text"), c.argument("old_text"))
	case "write_file":
		info, err := os.Stat(c.path())
		if os.IsNotExist(err) {
			return acp.ToolDiffContent(c.path(), c.argument("content"))
		}
		if err == nil && info.Mode().IsRegular() && info.Size() <= maxPreviewBytes {
			if old, err := os.ReadFile(c.path()); err == nil {
				return acp.ToolDiffContent(c.path(), c.argument("content"), string(old))
			}
		}
	case "bash":
		return verbatim(c.argument("command"))
	}
	return verbatim(string(c.Arguments))
}

func (c *call) finish(result session.Line) acp.SessionUpdate {
	status := acp.ToolCallStatusCompleted
	if result.Failed {
		status = acp.ToolCallStatusFailed
	}
	content := hunksOf(c.path(), result.Details.Diff)
	if len(content) == 0 {
		content = append(content, verbatim(result.Text))
	}
	return acp.UpdateToolCall(c.id, acp.WithUpdateStatus(status), acp.WithUpdateContent(content))
}

func verbatim(text string) acp.ToolCallContent {
	return acp.ToolContent(acp.TextBlock(prose.Fenced(text)))
}

// hunksOf gives each hunk of a unified diff as its text before and after. The
// file itself is of no use for that: it may have changed again.
func hunksOf(path, diff string) (content []acp.ToolCallContent) {
	for _, hunk := range strings.Split(diff, "\n@@")[1:] {
		header, body, _ := strings.Cut(hunk, "\n")
		var before, after strings.Builder
		for line := range strings.Lines(strings.TrimSuffix(body, "\n") + "\n") {
			if line[0] == ' ' || line[0] == '-' {
				before.WriteString(line[1:])
			}
			if line[0] == ' ' || line[0] == '+' {
				after.WriteString(line[1:])
			}
		}
		if strings.HasPrefix(header, " -0,0 ") {
			content = append(content, acp.ToolDiffContent(path, after.String()))
		} else {
			content = append(content, acp.ToolDiffContent(path, after.String(), before.String()))
		}
	}
	return content
}
