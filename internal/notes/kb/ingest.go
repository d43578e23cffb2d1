package kb

import (
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kalo/internal/attach"
	"kalo/internal/command"
	"kalo/internal/documents"
	"kalo/internal/fault"
	"kalo/internal/frontmatter"
	"kalo/internal/fspath"
	"kalo/internal/notes"
	"kalo/internal/transcript"
)

const describeImage = "Describe this picture for a note that will be found by searching its words. Say what it shows, then copy out the text and figures in it. " +
	"Write in the language of that text, or else of the file's name: "

// rememberFile keeps a document's whole text, or what the model sees in a picture.
func (d *Desk) rememberFile(ctx context.Context, o order) (command.Reply, error) {
	path, data, err := d.load(o)
	if err != nil {
		return command.Reply{}, err
	}
	name := filepath.Base(path)
	text, entries, err := d.textOf(ctx, o.Session, name, data)
	if err != nil {
		return command.Reply{}, err
	}
	if text = strings.TrimSpace(d.Mask(text)); text == "" {
		return command.Reply{}, fault.Invalid.Errorf("no text was found in %s; if it is a scan, save its pages as pictures and remember those", name)
	}
	note, err := d.Notes.Create(notes.Draft{Domain: o.base, Title: name, Source: path, Body: text}, notes.Kalo)
	reply := kept("Kept, for your review, as", note, text)
	reply.Entries = entries
	return reply, err
}

func (d *Desk) load(o order) (path string, data []byte, err error) {
	if path = strings.Trim(o.rest, "\"'“”‘’"); path == "" || strings.Contains(path, "://") {
		return "", nil, fault.Invalid.Errorf("name a file on Kalo's machine: /kb remember-file PATH")
	}
	if path, err = fspath.Expand(path); err != nil {
		return "", nil, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(o.Workspace, path)
	}
	switch info, err := os.Stat(path); {
	case err != nil || !info.Mode().IsRegular():
		return "", nil, fault.NotFound.Errorf("there is no file at %s", path)
	case d.isSecret(info):
		return "", nil, fault.Invalid.Errorf("%s holds Kalo's own secrets, which do not belong in a note", path)
	case info.Size() > documents.MaxBytes:
		return "", nil, fault.TooLarge.Errorf("%s is over the limit of %d MB", path, documents.MaxBytes>>20)
	}
	data, err = os.ReadFile(path)
	return path, data, err
}

// isSecret knows a secret by what it is, so no link disguises it.
func (d *Desk) isSecret(file fs.FileInfo) (found bool) {
	for _, secret := range d.Secret() {
		_ = filepath.WalkDir(secret, func(path string, _ fs.DirEntry, _ error) error {
			info, err := os.Stat(path)
			found = found || err == nil && os.SameFile(info, file)
			return nil // a secret need not exist
		})
	}
	return found
}

// textOf also returns the entry that charges the session for a look at a picture.
func (d *Desk) textOf(ctx context.Context, session, name string, data []byte) (string, []transcript.Entry, error) {
	mime := http.DetectContentType(data)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mime) {
		text, isDocument, err := documents.Extract(ctx, name, data)
		if err == nil && !isDocument {
			if text, err = frontmatter.Text(data); err != nil {
				err = fault.Invalid.Errorf("%s is no picture, PDF or Office file, and %w", name, err)
			}
		}
		return text, nil, err
	}
	if len(data) > attach.MaxImageBytes {
		return "", nil, fault.TooLarge.Errorf("%s is over the %d MB limit for a picture; scale it down", name, attach.MaxImageBytes>>20)
	}
	picture := transcript.Block{Type: transcript.BlockImage, MimeType: mime, Data: base64.StdEncoding.EncodeToString(data)}
	answer, err := d.See(ctx, session, append(transcript.Text(describeImage+name), picture))
	if err != nil {
		return "", nil, fmt.Errorf("%s was not kept: %w", name, err)
	}
	return answer.Content.Text(), []transcript.Entry{{Type: transcript.TypeCustom, CustomType: "kalo-picture-read", Usage: answer.Usage}}, nil
}
