// Package transcript reads conversations from their JSONL files, and formats
// the lines that go into them.
//
// It never appends: the kernel does, and a reader passes in the lines that are
// committed but may not have reached the file. A damaged line costs only itself.
package transcript

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"time"
)

// The types of an Entry. A file may hold others, which only link the chain.
const (
	TypeMessage       = "message"
	TypeModelChange   = "model_change"
	TypeThinkingLevel = "thinking_level_change"
	TypeCompaction    = "compaction"
	TypeBranchSummary = "branch_summary"
	TypeCustom        = "custom"
	TypeCustomMessage = "custom_message"
	TypeSessionInfo   = "session_info"

	typeHeader = "session"
)

// Header is the first line of a transcript.
type Header struct {
	ID            string
	Cwd           string
	ParentSession string // the file that this one was forked from
	Timestamp     time.Time
}

// Entry is any later line. Type says which fields apply.
// It is never changed once it is part of a Log.
type Entry struct {
	Type      string
	ID        string
	ParentID  string // empty at a root
	Timestamp time.Time

	Message *Message

	Provider      string
	ModelID       string
	ThinkingLevel string

	Summary          string
	FirstKeptEntryID string
	TokensBefore     int
	FromID           string
	Usage            *Usage
	Details          json.RawMessage

	CustomType string
	Data       json.RawMessage
	Content    Content
	Display    bool

	Name string

	parent   *Entry
	position int    // in the file, among entries
	depth    int    // how many ancestors it has
	checksum uint64 // of its line
	forModel *Message
}

// NewID returns a random entry id of eight hex digits.
func NewID() string {
	var id [4]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}
