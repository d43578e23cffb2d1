package llm

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"kalo/config"
	"kalo/internal/transcript"
)

const (
	maxToolName = 64

	// Limits on an image's base64 text.
	maxImage          = 20 << 20
	maxAnthropicImage = 5 << 20

	noteNoOutput     = "(no output)"
	noteNoVision     = "[An image is left out: this model cannot see images.]"
	noteImageSize    = "[An image is left out: it is too large for this model.]"
	noteImageFormat  = "[An image is left out: it is not a PNG, JPEG, GIF or WebP file.]"
	noteImageFollows = "[An image follows the tool results.]"
)

// input returns the text and images of a user message or a tool result, never
// none. An image that the provider would refuse becomes a note.
func (e *entry) input(to audience) transcript.Content {
	var out transcript.Content
	if e.imagesOnly {
		out = transcript.Text("Images from the result of " + e.msg.ToolName + ":")
	}
	imagesApart := e.role() == transcript.RoleToolResult && to.vision && !to.takesResultImages()
	for _, b := range e.msg.Content {
		switch {
		case b.Type == transcript.BlockImage && imagesApart:
			out = append(out, textBlock(noteImageFollows))
		case b.Type == transcript.BlockImage:
			out = append(out, acceptableImage(b, to))
		case b.Type == transcript.BlockText && !e.imagesOnly && !isBlank(b.Text):
			out = append(out, b)
		}
	}
	if len(out) == 0 {
		return transcript.Text(noteNoOutput)
	}
	return out
}

func acceptableImage(b transcript.Block, to audience) transcript.Block {
	switch {
	case !to.vision:
		return textBlock(noteNoVision)
	case len(b.Data) > maxImage, to.api == config.APIAnthropic && len(b.Data) > maxAnthropicImage:
		return textBlock(noteImageSize)
	}
	// Providers check the bytes against the stated type, which often comes from a file's name.
	data, err := base64.StdEncoding.DecodeString(b.Data)
	if err == nil {
		switch b.MimeType = http.DetectContentType(data); b.MimeType {
		case "image/png", "image/jpeg", "image/gif", "image/webp":
			return b
		}
	}
	return textBlock(noteImageFormat)
}

func textBlock(text string) transcript.Block {
	return transcript.Block{Type: transcript.BlockText, Text: text}
}

func dataURL(image transcript.Block) string {
	return "data:" + image.MimeType + ";base64," + image.Data
}

// stringOrParts returns c as a plain string if it is only text, and else each block through part.
func stringOrParts(c transcript.Content, part func(transcript.Block) any) any {
	if !hasImage(c) {
		return c.Text()
	}
	parts := make([]any, len(c))
	for i, b := range c {
		parts[i] = part(b)
	}
	return parts
}

// output returns the blocks of an assistant message that may be sent: calls
// made acceptable, and reasoning and signatures only to their maker.
func (e *entry) output(to audience) transcript.Content {
	var out transcript.Content
	own, calls := to.made(e.msg), 0
	for _, b := range e.msg.Content {
		if !own {
			b.TextSignature, b.ThoughtSignature = "", ""
		}
		switch {
		case b.Type == transcript.BlockToolCall:
			b.ID, b.Name, b.Arguments = e.callID(calls, b.ID), safeToolName(b.Name), argumentsObject(b.Arguments)
			calls++
			out = append(out, b)
		case b.Type == transcript.BlockText && !isBlank(b.Text), b.Type == transcript.BlockThinking && own:
			out = append(out, b)
		}
	}
	return out
}

// safeToolName mends a name that a model made up, which would be refused on every later turn.
func safeToolName(name string) string {
	if isSafeName(name, maxToolName) {
		return name
	}
	name = strings.Join(strings.FieldsFunc("unknown "+name, isUnsafeRune), "_")
	return name[:min(len(name), maxToolName)]
}

// argumentsObject returns raw compacted, or an empty object if it is not an object.
func argumentsObject(raw json.RawMessage) json.RawMessage {
	if compact, ok := compactObject(raw); ok {
		return compact
	}
	return json.RawMessage("{}")
}

func compactObject(raw []byte) (json.RawMessage, bool) {
	var b bytes.Buffer
	if json.Compact(&b, raw) != nil || b.Bytes()[0] != '{' {
		return nil, false
	}
	return bytes.ToValidUTF8(b.Bytes(), []byte("\uFFFD")), true
}
