// Package skills keeps folders of instructions in the Agent Skills format.
//
// The model is told each skill's name and description, and reads the rest on
// demand. A skill that the scan flags, or that changed while a tool ran, reaches
// the model only after a person has passed that exact content. A broken skill
// shows why, and hides no other.
package skills

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kalo/internal/frontmatter"
	"kalo/internal/skills/scan"
)

const (
	mainFile     = "SKILL.md"
	maxMainBytes = 128 << 10
	maxName      = 64 // characters
)

// Skill is what is known of one skill, without its instructions.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"` // its folder, or its one file
	Origin      Origin `json:"origin"`
	Status      Status `json:"status"`
	Error       string `json:"error,omitempty"` // why it is broken
	// Manual skills set disable-model-invocation: only a person loads them.
	Manual bool `json:"manual"`
	// Edited is set on a built-in skill that differs from the one in this binary.
	Edited   bool           `json:"edited"`
	Hash     string         `json:"hash"`     // of all its files
	Findings []scan.Finding `json:"findings"` // on a ready skill, they have been trusted
}

// Origin says where a skill comes from.
type Origin string

// The origins. Where names clash, the earlier wins.
const (
	Project Origin = "project"
	User    Origin = "user"
	Builtin Origin = "builtin"
)

// Status says whether a skill can be used.
type Status string

// The statuses.
const (
	Ready    Status = "ready"
	Flagged  Status = "flagged"
	Held     Status = "held" // it changed while a tool ran, and nobody has passed it
	Broken   Status = "broken"
	Shadowed Status = "shadowed" // another that is ready has its name
)

// header is what a SKILL.md says.
type header struct {
	name, description, body string
	manual                  bool
}

// parse reads a SKILL.md. One that gives no name gets fallback.
func parse(data []byte, fallback string) (header, error) {
	if len(data) > maxMainBytes {
		return header{}, fmt.Errorf("it is over %d KB; move the details to other files of the skill", maxMainBytes>>10)
	}
	doc, err := frontmatter.ParseStrict(data)
	if err != nil {
		return header{}, err
	}
	manual, _, _ := strings.Cut(strings.ToLower(doc.Line("disable-model-invocation")), " ")
	h := header{
		name:        cmp.Or(doc.Line("name"), fallback),
		description: doc.Line("description"),
		body:        doc.Body,
		manual:      slices.Contains([]string{"true", "yes", "on", "1"}, manual),
	}
	switch {
	case !doc.HasBlock():
		err = errors.New("it has no front matter; start it with a line of ---, then name: and description:, then --- again")
	case h.name == "":
		err = errors.New("its front matter has no name; add one")
	case utf8.RuneCountInString(h.name) > maxName || strings.ContainsFunc(h.name, unicode.IsControl):
		err = fmt.Errorf("its name must have at most %d characters, and no control codes", maxName)
	case h.description == "":
		err = errors.New("its front matter has no description; add one that says when to use the skill")
	case h.body == "":
		err = errors.New("it has no instructions after the front matter")
	}
	return h, err
}

// obstacle says why a skill cannot be used, or is empty.
func (s Skill) obstacle() string {
	switch s.Status {
	case Broken:
		return "broken: " + s.Error
	case Flagged:
		f := s.Findings[0]
		return fmt.Sprintf("flagged: %s %s; the user can review it with kalo skills trust", Where(f), f.Reason)
	case Held:
		return "held, as it changed while a tool was running; the user can read it with /skill show, and allow it with /skill pass"
	case Shadowed:
		return "hidden by another skill of the same name"
	default:
		return ""
	}
}

// Where returns a finding's place, as FILE:LINE.
func Where(f scan.Finding) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}
