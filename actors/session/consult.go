package session

import (
	"slices"
	"strings"

	"kalo/internal/transcript"
)

// consult returns what the notes have on the latest question of a path, and the files that it is from.
func (v *Service) consult(r request, path []*transcript.Entry) (hints []section, sources []string) {
	if r.Style != StyleNotes || v.Consult == nil {
		return nil, nil
	}
	entry, question := latestQuestion(path)
	if entry == "" {
		return nil, nil
	}
	passages, sources := v.Consult(question)
	return []section{{Name: "From the user's notes", Text: v.Tools.Mask(passages), Hint: true}}, sources
}

// cite lists the sources under a final answer that names none of them.
func cite(answer *transcript.Message, sources []string) {
	text := answer.Content.Text()
	named := slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(text, source) })
	if len(sources) == 0 || named || len(answer.Content.Calls()) > 0 {
		return
	}
	for i, block := range slices.Backward(answer.Content) {
		if block.Type == transcript.BlockText {
			answer.Content[i].Text += "\n\nNotes consulted: `" + strings.Join(sources, "`, `") + "`"
			return
		}
	}
}
