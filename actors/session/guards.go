package session

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"kalo/actors/tool"
	"kalo/internal/transcript"
)

// The same call, so many times in a row, brings a warning and then ends the turn.
const (
	warnRepeats = 4
	stopRepeats = 8
)

// repeat is the run of like calls that the turn is in.
type repeat struct {
	Digest string `json:"digest"`
	Count  int    `json:"count"`
}

// count adds a call, and returns the length of its run. The content written
// is left out, since rewriting one file blindly, over and over, is a loop too.
func (r *repeat) count(call transcript.Block) int {
	arguments := call.Arguments
	var fields map[string]any
	if json.Unmarshal(arguments, &fields) == nil {
		if call.Name == "write_file" {
			delete(fields, "content")
		}
		arguments, _ = json.Marshal(fields) // sorts the keys
	}
	if digest := fmt.Sprintf("%s %.8x", call.Name, sha256.Sum256(arguments)); digest != r.Digest {
		*r = repeat{Digest: digest}
	}
	r.Count++
	return r.Count
}

// ledger is the runtime's own count of a turn's calls, which a subagent's report cannot embellish.
type ledger struct {
	Tools  []toolCount `json:"tools"` // in order of first use
	Failed int         `json:"failed,omitempty"`
	Denied int         `json:"denied,omitempty"`
}

type toolCount struct {
	Name  string `json:"name"`
	Calls int    `json:"calls"`
}

func (l *ledger) add(name string, finished tool.Finished) {
	i := slices.IndexFunc(l.Tools, func(t toolCount) bool { return t.Name == name })
	if i < 0 {
		i, l.Tools = len(l.Tools), append(l.Tools, toolCount{Name: name})
	}
	l.Tools[i].Calls++
	if finished.Denied {
		l.Denied++
	} else if finished.Result.Failed {
		l.Failed++
	}
}

func (l ledger) calls() (n int) {
	for _, t := range l.Tools {
		n += t.Calls
	}
	return n
}

func (l ledger) String() string {
	if len(l.Tools) == 0 {
		return "no tools called"
	}
	var counts []string
	for _, t := range l.Tools {
		counts = append(counts, fmt.Sprintf("%s × %d", t.Name, t.Calls))
	}
	return fmt.Sprintf("%s; failed %d, denied %d", strings.Join(counts, ", "), l.Failed, l.Denied)
}
