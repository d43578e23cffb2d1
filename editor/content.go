package editor

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/slot"
	"kalo/internal/fault"
	"kalo/internal/prose"
)

// messageOf turns a prompt into one message. Editors cut a sentence into
// blocks around each mention, so mentions stay in place and contents go last.
func messageOf(blocks []acp.ContentBlock) (p slot.SendParams, err error) {
	var text, contents strings.Builder
	for _, block := range blocks {
		switch {
		case block.Text != nil:
			text.WriteString(block.Text.Text)
		case block.ResourceLink != nil:
			fmt.Fprintf(&text, "[%s](%s)", block.ResourceLink.Name, placeOf(block.ResourceLink.Uri))
		case block.Image != nil:
			err = attach(&p, "image."+path.Base(block.Image.MimeType), block.Image.Data)
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			blob := block.Resource.Resource.BlobResourceContents
			err = attach(&p, filepath.Base(placeOf(blob.Uri)), blob.Blob)
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			file := block.Resource.Resource.TextResourceContents
			place := placeOf(file.Uri)
			fmt.Fprintf(&text, "[%s](%s)", filepath.Base(place), place)
			fmt.Fprintf(&contents, "\n\n%s, as the editor has it:\n%s", place, prose.Fenced(file.Text))
		default:
			err = fault.Invalid.Errorf("Kalo takes text, images and files, but no audio or other content")
		}
		if err != nil {
			return p, err
		}
	}
	p.Text = text.String() + contents.String()
	return p, nil
}

func attach(p *slot.SendParams, name, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fault.Invalid.Errorf("the data of %s is not base64", name)
	}
	p.Attachments = append(p.Attachments, slot.Upload{Name: name, Data: data})
	return nil
}

// placeOf returns a file's URI as the path that tools take, and any other as it is.
func placeOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	place := filepath.FromSlash(u.Path)
	if drive := strings.TrimPrefix(place, `\`); filepath.VolumeName(drive) != "" {
		place = drive
	}
	if u.Fragment != "" {
		place += "#" + u.Fragment // a selection's lines
	}
	return place
}
