package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kalo/internal/transcript"
)

// callTable sorts streamed fragments into tool calls. A fragment's index, id
// and name may each be missing or repeated, so none of them decides alone.
type callTable struct {
	reply *reply
	all   []*streamedCall
}

type streamedCall struct {
	*part
	index string
}

type callFragment struct {
	index, id, name, arguments string
}

func (t *callTable) read(delta gjson.Result) {
	if !delta.IsObject() || len(t.all) > maxParts {
		return
	}
	function := delta.Get("function")
	f := callFragment{
		index: delta.Get("index").String(), id: delta.Get("id").String(),
		name: function.Get("name").Str, arguments: function.Get("arguments").String(),
	}
	call := t.find(f)
	if call != nil && call.isRestartedBy(f) {
		switch had := call.text.String(); {
		case had == "{}" && (f.name == "" || f.id != ""), had == f.arguments && f.id != "":
			call.text.Reset() // a placeholder, or the whole said again
		default:
			f.name, call = cmp.Or(f.name, call.Name), nil
		}
	}
	if call == nil {
		call = &streamedCall{part: t.reply.newPart(transcript.BlockToolCall), index: f.index}
		t.all = append(t.all, call)
	}

	call.ID = cmp.Or(call.ID, f.id)
	if strings.HasPrefix(f.name, call.Name) {
		call.Name = f.name
	} else if len(call.Name) <= maxToolName {
		call.Name += f.name
	}
	call.text.WriteString(f.arguments)
	call.ThoughtSignature = cmp.Or(delta.Get("extra_content.google.thought_signature").Str, call.ThoughtSignature)
}

// find returns the call that f continues, or nil if it starts one.
func (t *callTable) find(f callFragment) *streamedCall {
	var atIndex, withID *streamedCall
	for _, call := range slices.Backward(t.all) {
		sameIndex := f.index == "" || call.index == "" || call.index == f.index
		if f.id != "" && call.ID == f.id {
			if withID = cmp.Or(withID, call); sameIndex {
				return call
			}
		}
		if sameIndex && atIndex == nil {
			atIndex = call
		}
	}
	switch {
	case withID != nil && f.name == "":
		return withID
	case atIndex == nil && f.id == "" && f.name == "" && f.arguments != "" && !opensObject(f.arguments) && len(t.all) > 0:
		return t.all[len(t.all)-1] // the index counts chunks
	case atIndex == nil, atIndex.Name == "" && atIndex.ID == "":
		return atIndex
	case f.id != "" && f.name == "" && f.arguments != "" && !atIndex.isWhole():
		return atIndex // the id changes with every chunk
	case f.id != "" && (atIndex.ID != "" || atIndex.isWhole()):
		return nil
	case f.name != "" && f.name != atIndex.Name && atIndex.isWhole():
		return nil
	}
	return atIndex
}

// isRestartedBy reports whether f opens an object when the call already has a whole one.
func (c *streamedCall) isRestartedBy(f callFragment) bool {
	return opensObject(f.arguments) && c.isWhole()
}

func (c *streamedCall) isWhole() bool {
	arguments := strings.TrimSpace(c.text.String())
	return strings.HasSuffix(arguments, "}") && json.Valid([]byte(arguments))
}

func opensObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{")
}
