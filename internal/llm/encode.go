package llm

import (
	"bytes"
	"encoding/json"
	"io"
	"runtime"
	"slices"
	"sync"
	"unique"
	"weak"

	"kalo/internal/transcript"
)

// framePieces is room for the pieces of a body that are not history.
const framePieces = 16

// object is a JSON object. Its keys are encoded in order, so always alike.
type object = map[string]any

// encode returns the body of req and an estimate of its tokens. The history
// comes last, so that a longer one only appends.
func (c *Client) encode(d dialect, req *Request) (*body, int) {
	to := audienceOf(req.Model)
	r, _ := c.repairers.Get().(*repairer)
	defer c.repairers.Put(r)
	defer r.reset()
	history := r.repair(req.Messages, to)
	c.messages.fill(history, d, to)
	tools := c.tools.encoded(req.Tools, d, to)
	input := estimateInput(len(req.System)+len(tools), history)

	settings := d.settings(req, outputCap(req, input))
	for name, value := range req.Model.Sampling {
		settings[name] = value
		if string(value) == "null" || !json.Valid(value) {
			delete(settings, name)
		}
	}
	settings["model"], settings["stream"] = req.Model.ID, true
	head := marshal(settings)
	head[len(head)-1] = ','

	b := &body{pieces: make([][]byte, 0, len(history)+framePieces)}
	b.add(head)
	if len(tools) > 0 {
		b.add([]byte(`"tools":`), tools, []byte(","))
	}
	d.conversation(b, req.System, history)
	b.add([]byte("}"))
	return b, input
}

// marshal encodes values that cannot fail to encode: the package's own, with checked raw JSON.
func marshal(v any) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// body is a request body made of pieces that are shared with the caches and never copied whole.
type body struct {
	pieces [][]byte
	size   int64
}

func (b *body) add(pieces ...[]byte) {
	for _, piece := range pieces {
		b.pieces = append(b.pieces, piece)
		b.size += int64(len(piece))
	}
}

// addList writes a field that lists the history, after a system message if there is one.
func (b *body) addList(field, system string, history []entry) {
	b.add([]byte(`"` + field + `":[`))
	if system != "" {
		b.add(marshal(roleContent{Role: "system", Content: system}), []byte(","))
	}
	b.add(history[0].encoded[1:])
	for i := range history[1:] {
		b.add(history[i+1].encoded)
	}
	b.add([]byte("]"))
}

type roleContent struct {
	Role    string `json:"role"`
	Content any    `json:"content"`
}

func (b *body) open() (io.ReadCloser, error) {
	return io.NopCloser(&bodyReader{rest: b.pieces}), nil
}

type bodyReader struct {
	piece []byte
	rest  [][]byte
}

func (r *bodyReader) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(r.piece) == 0 {
			if len(r.rest) == 0 {
				return n, io.EOF
			}
			r.piece, r.rest = r.rest[0], r.rest[1:]
		}
		copied := copy(p[n:], r.piece)
		r.piece, n = r.piece[copied:], n+copied
	}
	return n, nil
}

// messageCache holds the latest encoding of each message for as long as the message lives.
type messageCache struct {
	mu    sync.Mutex
	forms map[formKey]*form
}

type formKey struct {
	msg        weak.Pointer[transcript.Message]
	imagesOnly bool
}

// A form is an encoded entry: its list items, each after a comma.
type form struct {
	to      unique.Handle[audience]
	ids     []string
	encoded []byte
	tokens  int
}

// fill sets the encoding and the size of each entry.
func (c *messageCache) fill(history []entry, d dialect, to audience) {
	handle := unique.Make(to)
	for i := range history {
		e := &history[i]
		key := formKey{weak.Make(e.msg), e.imagesOnly}
		c.mu.Lock()
		f := c.forms[key]
		c.mu.Unlock()
		if f == nil || f.to != handle || !slices.Equal(f.ids, e.ids) {
			f = &form{to: handle, ids: e.ids, encoded: marshal(d.message(*e, to))}
			f.encoded[0] = ','
			f.encoded = f.encoded[:len(f.encoded)-1]
			if !e.imagesOnly {
				f.tokens = EstimateTokens(e.msg)
			}
			c.put(e.msg, key, f)
		}
		e.encoded, e.tokens = f.encoded, f.tokens
	}
}

func (c *messageCache) put(msg *transcript.Message, key formKey, f *form) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.forms == nil {
		c.forms = map[formKey]*form{}
	}
	if c.forms[key] == nil {
		runtime.AddCleanup(msg, c.forget, key)
	}
	c.forms[key] = f
}

func (c *messageCache) forget(key formKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.forms, key)
}

const maxCachedToolSets = 8

// toolCache holds the encodings of the last few sets of tools.
type toolCache struct {
	mu   sync.Mutex
	sets []toolSet
}

type toolSet struct {
	tools   []Tool
	to      audience
	encoded []byte
}

func (c *toolCache) encoded(tools []Tool, d dialect, to audience) []byte {
	if len(tools) == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, set := range c.sets {
		if set.to == to && slices.EqualFunc(set.tools, tools, sameTool) {
			return set.encoded
		}
	}
	declared := make([]any, len(tools))
	for i, t := range tools {
		t.Schema = cleanSchema(t.Schema, to.gemini)
		declared[i] = d.tool(t)
	}
	set := toolSet{slices.Clone(tools), to, marshal(declared)}
	c.sets = slices.Insert(c.sets[:min(len(c.sets), maxCachedToolSets-1)], 0, set)
	return set.encoded
}

func sameTool(a, b Tool) bool {
	return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.Schema, b.Schema)
}
