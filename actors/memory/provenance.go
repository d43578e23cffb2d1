package memory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kalo/internal/attach"
	"kalo/internal/fold"
	"kalo/internal/fspath"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
)

// exposed reports whether a session's model may have read text that is not the
// user's. It goes by calls, not results, so a subagent still at work counts.
func exposed(entries []*transcript.Entry) bool {
	return slices.ContainsFunc(entries, func(e *transcript.Entry) bool {
		switch m := e.Message; {
		case m == nil:
			return e.Type == transcript.TypeCustomMessage // such as a job's output, or a test's
		case m.Role == transcript.RoleUser:
			_, files := attach.Split(m.Content)
			return len(files) > 0 || slices.ContainsFunc(m.Content, func(b transcript.Block) bool { return b.Type != transcript.BlockText })
		case m.Role == transcript.RoleAssistant:
			return slices.ContainsFunc(m.Content.Calls(), bringsText)
		default:
			return m.Role != transcript.RoleToolResult
		}
	})
}

// bringsText is true of every tool but the few that are known to return nothing from outside.
func bringsText(call transcript.Block) bool {
	if call.Name == searchTool {
		return gjson.GetBytes(call.Arguments, "@values.#(==true)").Exists() // chats, in any spelling
	}
	return !slices.Contains([]string{saveTool, listTool, "todo", "ask_user", "write_file"}, call.Name)
}

// sessionExposed takes a transcript that cannot be read for exposed.
func (v *Service) sessionExposed(id string) bool {
	log, err := v.sessions.Transcript(id)
	return err != nil || log == nil || exposed(log.Entries())
}

// quotes reports whether text is whole sentences that the user typed. A part of one could mean its opposite.
func quotes(entries []*transcript.Entry, text string) bool {
	wanted := sentences(text)
	return slices.ContainsFunc(entries, func(e *transcript.Entry) bool {
		if e.Message == nil || e.Message.Role != transcript.RoleUser {
			return false
		}
		typed, _ := attach.Split(e.Message.Content)
		return strings.TrimSpace(wanted) != "" && strings.Contains(sentences(typed), wanted)
	})
}

// sentences folds text, and puts a line break before and after each sentence.
func sentences(text string) string {
	joined := "\n"
	text = strings.ReplaceAll(fold.String(text)+" ", ". ", "\n")
	for sentence := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("。!?\n", r) }) {
		if words := strings.Join(strings.Fields(sentence), " "); words != "" {
			joined += strings.TrimSuffix(words, ".") + "\n"
		}
	}
	return joined
}

// Caution has a person approve, in every mode, a tool's change to the files of a
// memory or a skill, once the session has read text from outside.
func (v *Service) Caution(tool string, call toolspec.Call, risk toolspec.Risk) toolspec.Risk {
	teaches := func(path string) bool { return v.teaches(path) || v.skills.Reads(call.Workspace, path) }
	if tool != saveTool && slices.ContainsFunc(risk.Paths, teaches) && v.sessionExposed(call.Session) {
		risk.Class, risk.Extends = toolspec.Command, true
	}
	return risk
}

// teaches reports whether the file at a resolved path would be read as a memory,
// a skill, or the rules by which the notes are kept while nobody watches.
func (v *Service) teaches(path string) bool {
	for _, name := range []string{"memory", "skills", "knowledge/AGENTS.md"} {
		if fspath.Covers(fspath.Real(v.sessions.Config.Home().Join(name)), path) {
			return true
		}
	}
	spelled := strings.ToLower(filepath.ToSlash(path)) + "/"
	return strings.Contains(spelled, "/.kalo/skills/") || strings.Contains(spelled, "/.agents/skills/")
}
