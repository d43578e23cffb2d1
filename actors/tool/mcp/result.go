package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kalo/internal/toolspec"
)

// The limits on the images of one result.
const (
	maxImages     = 20
	maxImageBytes = 10 << 20
)

// convert accounts for every part of a result, and never turns binary data into text.
func convert(r *sdk.CallToolResult) toolspec.Result {
	b := resultBuilder{Result: toolspec.Result{Failed: r.IsError}}
	for _, part := range r.Content {
		b.add(part)
	}
	// Servers should repeat it as text, but some give only a summary there.
	if r.StructuredContent != nil && !b.hasMedia && !slices.ContainsFunc(b.texts, repeats(r.StructuredContent)) {
		data, _ := json.Marshal(r.StructuredContent) // it was decoded from JSON
		b.texts = append(b.texts, string(data))
	}
	b.Text = cmp.Or(strings.Join(b.texts, "\n"), "[The tool returned nothing.]")
	return b.Result
}

// repeats returns a test of whether a text is JSON, or the one string that structured wraps.
func repeats(structured any) func(string) bool {
	fields, _ := structured.(map[string]any)
	return func(text string) bool {
		for _, value := range fields {
			if len(fields) == 1 && value == any(text) {
				return true
			}
		}
		return json.Valid([]byte(text))
	}
}

type resultBuilder struct {
	toolspec.Result
	texts      []string
	imageBytes int
	hasMedia   bool // which structured content would repeat in base64
}

func (b *resultBuilder) note(format string, args ...any) {
	b.texts = append(b.texts, fmt.Sprintf(format, args...))
}

func (b *resultBuilder) add(part sdk.Content) {
	switch p := part.(type) {
	case *sdk.TextContent:
		if p.Text != "" {
			b.texts = append(b.texts, p.Text)
		}
	case *sdk.ImageContent:
		b.addMedia(p.MIMEType, p.Data)
	case *sdk.AudioContent:
		b.addMedia(p.MIMEType, p.Data)
	case *sdk.ResourceLink:
		b.note("[Resource %s: %s]", p.URI, strings.TrimSpace(p.Name+" "+p.Description))
	case *sdk.EmbeddedResource:
		b.addResource(cmp.Or(p.Resource, &sdk.ResourceContents{}))
	default:
		b.note("[A part of an unknown kind was left out.]")
	}
}

func (b *resultBuilder) addResource(r *sdk.ResourceContents) {
	b.note("[Resource %s]", r.URI)
	switch {
	case len(r.Blob) == 0:
		b.note("%s", r.Text)
	case strings.HasPrefix(r.MIMEType, "text/"), r.MIMEType == "application/json":
		b.hasMedia = true
		b.note("%s", strings.ToValidUTF8(string(r.Blob), "\uFFFD"))
	default:
		b.addMedia(r.MIMEType, r.Blob)
	}
}

func (b *resultBuilder) addMedia(mimeType string, data []byte) {
	b.hasMedia = true
	switch {
	case !strings.HasPrefix(mimeType, "image/"):
		b.note("[%d bytes of %s, which cannot be shown.]", len(data), cmp.Or(mimeType, "binary data"))
	case len(b.Images) == maxImages || b.imageBytes+len(data) > maxImageBytes:
		b.note("[An image was left out: a result may have %d, of %d MB in all.]", maxImages, maxImageBytes>>20)
	default:
		b.imageBytes += len(data)
		b.Images = append(b.Images, toolspec.Image{MimeType: mimeType, Data: data})
		b.note("[Image %d]", len(b.Images))
	}
}
