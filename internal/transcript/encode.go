package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

const (
	version    = 3
	timeLayout = "2006-01-02T15:04:05.000Z"
)

// Line returns the header as one line of JSON, without a newline.
func (h Header) Line() []byte {
	return object{}.
		with("type", typeHeader).
		with("version", version).
		with("id", h.ID).
		with("timestamp", formatTime(h.Timestamp)).
		with("cwd", h.Cwd).
		withIf(h.ParentSession != "", "parentSession", h.ParentSession).
		close()
}

// Line returns the entry as one line of JSON, without a newline.
func (e Entry) Line() []byte {
	o := object{}.
		with("type", e.Type).
		with("id", e.ID).
		with("parentId", orNull(e.ParentID)).
		with("timestamp", formatTime(e.Timestamp))
	switch e.Type {
	case TypeMessage:
		o = o.with("message", e.Message)
	case TypeModelChange:
		o = o.with("provider", e.Provider).with("modelId", e.ModelID)
	case TypeThinkingLevel:
		o = o.with("thinkingLevel", e.ThinkingLevel)
	case TypeCompaction:
		o = o.with("summary", e.Summary).with("firstKeptEntryId", e.FirstKeptEntryID).with("tokensBefore", e.TokensBefore)
	case TypeBranchSummary:
		o = o.with("fromId", e.FromID).with("summary", e.Summary)
	case TypeCustom:
		o = o.with("customType", e.CustomType).withIf(json.Valid(e.Data), "data", e.Data)
	case TypeCustomMessage:
		o = o.with("customType", e.CustomType).with("content", e.Content).with("display", e.Display)
	case TypeSessionInfo:
		o = o.with("name", e.Name)
	}
	return o.withIf(json.Valid(e.Details), "details", e.Details).withIf(e.Usage != nil, "usage", e.Usage).close()
}

// MarshalJSON writes the fields that the role requires, even when they are empty.
func (m Message) MarshalJSON() ([]byte, error) {
	type plain Message
	if !json.Valid(m.Details) {
		m.Details = nil
	}
	switch m.Role {
	case RoleToolResult:
		return marshal(struct {
			plain
			IsError bool `json:"isError"`
		}{plain(m), m.IsError})
	case RoleAssistant:
		if m.Usage == nil {
			m.Usage = &Usage{}
		}
	}
	return marshal(plain(m))
}

// MarshalJSON writes a list, never null.
func (c Content) MarshalJSON() ([]byte, error) {
	if c == nil {
		return []byte("[]"), nil
	}
	return marshal([]Block(c))
}

// MarshalJSON writes the fields that the type requires, even when they are empty.
// Arguments that are not JSON, as in a call that was cut off, are written as {}.
func (b Block) MarshalJSON() ([]byte, error) {
	type plain Block
	switch b.Type {
	case BlockText:
		return marshal(struct {
			plain
			Text string `json:"text"`
		}{plain(b), b.Text})
	case BlockThinking:
		return marshal(struct {
			plain
			Thinking string `json:"thinking"`
		}{plain(b), b.Thinking})
	case BlockToolCall:
		if !json.Valid(b.Arguments) {
			b.Arguments = json.RawMessage("{}")
		}
	}
	return marshal(plain(b))
}

// object is a JSON object under construction, which keeps its fields in order.
type object []byte

func (o object) with(name string, value any) object {
	data, err := marshal(value)
	if err != nil {
		panic(fmt.Errorf("encode %s: %w", name, err)) // a bug in the caller, such as a cost of NaN
	}
	return fmt.Appendf(o, `,"%s":%s`, name, data)
}

func (o object) withIf(present bool, name string, value any) object {
	if !present {
		return o
	}
	return o.with(name, value)
}

func (o object) close() []byte {
	o[0] = '{' // in place of the first field's comma
	return append(o, '}')
}

// marshal is json.Marshal without HTML escaping, so that code in a transcript can be searched for.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

func formatTime(t time.Time) string { return t.UTC().Format(timeLayout) }

func orNull(id string) any {
	if id == "" {
		return nil
	}
	return id
}
