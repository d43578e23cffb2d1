package trash

import (
	"fmt"
	"strings"
)

// Undone is the outcome of an undo. Paths are as in a Change.
type Undone struct {
	Turn     Turn     `json:"turn"`
	Restored []string `json:"restored,omitempty"`
	Removed  []string `json:"removed,omitempty"`
	Changed  []string `json:"changed,omitempty"` // left alone, as someone else changed them
	Unsaved  []string `json:"unsaved,omitempty"` // left alone, as the trash has no copy
	Failed   []string `json:"failed,omitempty"`  // each with its cause
	Copies   []Copy   `json:"copies,omitempty"`
}

// Copy says where the version that a forced undo overwrote is kept.
type Copy struct {
	Path string `json:"path"`
	At   string `json:"at"`
}

func (u *Undone) add(s step) {
	name := display(u.Turn.Workspace, s.Path)
	switch {
	case s.moot:
	case s.After.hasContent():
		u.Restored = append(u.Restored, name)
	case s.Before.hasContent():
		u.Removed = append(u.Removed, name)
	}
}

// String tells the user what happened.
func (u Undone) String() string {
	const maxNames = 20
	var lines []string
	say := func(format string, names []string) {
		if more := len(names) - maxNames; more > 0 {
			names = append(names[:maxNames:maxNames], fmt.Sprintf("and %d more", more))
		}
		if len(names) > 0 {
			lines = append(lines, fmt.Sprintf(format, strings.Join(names, ", ")))
		}
	}
	say("Restored %s.", u.Restored)
	say("Removed %s.", u.Removed)
	say("Left alone, as someone else changed them: %s. To undo those too: /undo force", u.Changed)
	say("Left alone, as the trash has no copy (too large, ignored, or moved in from elsewhere): %s.", u.Unsaved)
	say("Could not undo %s.", u.Failed)
	for _, c := range u.Copies {
		lines = append(lines, fmt.Sprintf("The overwritten version of %s is kept at %s", c.Path, c.At))
	}
	if lines == nil {
		return "The turn is undone; its files were already as before."
	}
	return strings.Join(lines, "\n")
}
