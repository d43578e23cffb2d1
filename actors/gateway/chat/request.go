package chat

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"kalo/actors/tool"
	"kalo/internal/clip"
	"kalo/internal/prose"
)

// request is an approval or a question, put into words.
type request struct {
	Approval  string   `json:"approval"`
	Question  bool     `json:"question,omitempty"`
	Options   []string `json:"options,omitempty"`
	Grantable bool     `json:"grantable,omitempty"`
	Summary   string   `json:"summary"`
	Letters   []letter `json:"letters,omitempty"`
}

// request shows a call whole: nothing is approved unseen.
func (l *link) request(a tool.Approval) *request {
	r := &request{Approval: a.ID, Question: a.Question != "", Options: a.Options, Grantable: a.Grantable}
	var text strings.Builder
	if r.Question {
		text.WriteString(a.Question + "\n")
		for i, option := range a.Options {
			fmt.Fprintf(&text, "\n%d. %s", i+1, option)
		}
		r.Summary = a.Question
	} else {
		text.WriteString(l.words("Allow `%s`?%s\n", "允许 `%s` 吗？%s\n", a.Tool, l.warnings(a)))
		var arguments []string
		for name, value := range gjson.ParseBytes(a.Arguments).ForEach {
			arguments = append(arguments, name.Str+": "+cmp.Or(value.Str, value.Raw))
		}
		text.WriteString(prose.Fenced(reveal(strings.Join(arguments, "\n"))))
		r.Summary = a.Tool + " " + strings.Join(arguments, " ")
	}
	r.Summary, r.Letters = clip.Line(l.mask(reveal(r.Summary)), 200), l.compose(text.String())
	return r
}

func (l *link) warnings(a tool.Approval) (text string) {
	if a.Risk.Deletes {
		text += l.words(" It deletes.", "它会删除内容。")
	}
	if a.Risk.Network {
		text += l.words(" It uses the network.", "它会联网。")
	}
	if a.Risk.Extends {
		text += l.words(" Kalo will run it later.", "Kalo 之后会自行运行它。")
	}
	return text
}

// reveal spells out the characters that could hide a part of a command.
func reveal(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Cf, r)) {
			fmt.Fprintf(&shown, `\u%04x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
