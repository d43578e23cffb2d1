package harness

import (
	"encoding/json"
	"path/filepath"
	"strings"
)

// TranscriptFile returns the path of a session's one transcript.
func (k *Kalo) TranscriptFile(id string) string {
	k.t.Helper()
	files, err := filepath.Glob(k.InHome("agent/sessions/*/*_" + id + ".jsonl"))
	if err != nil || len(files) != 1 {
		k.t.Fatalf("session %s has the transcripts %q (%v); want one", id, files, err)
	}
	return files[0]
}

// Transcript returns the messages with text in a session's file, as "role: text".
// It fails on a line that is torn, doubled or without its parent. Appends follow
// their commit, so Stop the server first.
//
// It knows only the documented format, and shares no code with Kalo's reader, which forgives such lines.
func (k *Kalo) Transcript(id string) (messages []string) {
	k.t.Helper()
	seen := map[string]bool{}
	for line := range strings.Lines(ReadFile(k.t, k.TranscriptFile(id))) {
		var entry struct {
			ID, ParentID string
			Message      struct {
				Role    string
				Content []struct{ Text string }
			}
		}
		switch err := json.Unmarshal([]byte(line), &entry); {
		case err != nil || !strings.HasSuffix(line, "\n"):
			k.t.Fatalf("a line is torn (%v): %s", err, line)
		case seen[entry.ID]:
			k.t.Fatalf("a line is doubled: %s", line)
		case entry.ParentID != "" && !seen[entry.ParentID]:
			k.t.Fatalf("a line has no parent: %s", line)
		}
		seen[entry.ID] = true
		for _, part := range entry.Message.Content {
			if part.Text != "" {
				messages = append(messages, entry.Message.Role+": "+part.Text)
			}
		}
	}
	return messages
}
