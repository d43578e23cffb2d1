// Package prompts keeps the user's library of standing instructions: one
// Markdown file each, of which a session uses at most one.
package prompts

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
	"kalo/internal/frontmatter"
	"kalo/internal/rpc"
)

const (
	maxPrompts = 1000
	maxBytes   = 64 << 10 // of one file
	maxTitle   = 200      // characters
	trashDir   = ".trash"
)

// Library is the path of a folder of prompts.
type Library string

// Prompt is one file.
type Prompt struct {
	ID      string    `json:"id"` // the file's name, without its extension
	Title   string    `json:"title"`
	Content string    `json:"content"`
	Updated time.Time `json:"updated"`
	Error   string    `json:"error,omitempty"` // why it cannot be used
}

// Prompts is the result of prompts.list.
type Prompts struct {
	Prompts []Prompt `json:"prompts"`
}

// SavePrompt is the parameters of prompts.save.
type SavePrompt struct {
	ID      string `json:"id,omitempty"` // of the prompt to change; empty makes a new one
	Title   string `json:"title"`
	Content string `json:"content"`
}

// PromptRef is the parameters of prompts.delete.
type PromptRef struct {
	ID string `json:"id"`
}

// Register adds the prompts.* methods.
func (l Library) Register(r *rpc.Registry) {
	rpc.Method(r, "prompts.list", func(context.Context, rpc.Empty) (Prompts, error) {
		list, err := l.List()
		return Prompts{list}, err
	})
	rpc.Method(r, "prompts.save", func(_ context.Context, p SavePrompt) (Prompt, error) { return l.Save(p) })
	rpc.Method(r, "prompts.delete", func(_ context.Context, p PromptRef) (rpc.Empty, error) { return rpc.Empty{}, l.Delete(p.ID) })
}

// files returns the name of each prompt's file, by id.
func (l Library) files() (map[string]string, error) {
	entries, err := os.ReadDir(string(l))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files := map[string]string{}
	for _, e := range entries {
		name, ext := e.Name(), filepath.Ext(e.Name())
		if name[0] == '.' || e.IsDir() || !strings.EqualFold(ext, ".md") && !strings.EqualFold(ext, ".txt") {
			continue
		}
		id := strings.TrimSuffix(name, ext)
		if files[id] != "" {
			id = name // a.txt, beside a.md
		}
		files[id] = name
	}
	return files, nil
}

// file returns the path of the prompt with exactly this id.
func (l Library) file(id string) (string, error) {
	files, err := l.files()
	if err == nil && files[id] == "" {
		err = fault.NotFound.Errorf("there is no prompt with the id %.80q", id)
	}
	return filepath.Join(string(l), files[id]), err
}

// List returns the prompts by title, broken ones included.
func (l Library) List() ([]Prompt, error) {
	files, err := l.files()
	if len(files) > maxPrompts {
		return nil, fault.TooLarge.Errorf("%s holds over %d prompts; move some away", l, maxPrompts)
	}
	list := []Prompt{}
	for id, name := range files {
		list = append(list, read(id, filepath.Join(string(l), name)))
	}
	slices.SortFunc(list, func(a, b Prompt) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title)), cmp.Compare(a.ID, b.ID))
	})
	return list, err
}

func read(id, path string) Prompt {
	doc, updated, err := load(path)
	p := Prompt{ID: id, Title: cmp.Or(doc.Line("title"), id), Content: doc.Body, Updated: updated}
	if err == nil && doc.Body == "" {
		err = errors.New("it has no text")
	}
	if err != nil {
		p.Error = fmt.Sprintf("%s: %v", path, err)
	}
	return p
}

func load(path string) (doc frontmatter.Document, updated time.Time, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return doc, updated, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxBytes {
		return doc, info.ModTime(), fmt.Errorf("it must be a plain file of at most %d KB", maxBytes>>10)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		doc, err = frontmatter.ParseStrict(data)
	}
	return doc, info.ModTime(), err
}

// Save writes a prompt. Other fields in its front matter stay.
func (l Library) Save(p SavePrompt) (Prompt, error) {
	title, content := strings.Join(strings.Fields(p.Title), " "), strings.TrimSpace(p.Content)
	if title == "" || content == "" || utf8.RuneCountInString(title) > maxTitle || strings.ContainsRune(content, 0) {
		return Prompt{}, fault.Invalid.Errorf("a prompt needs some text, and a title of 1 to %d characters", maxTitle)
	}
	id, path, err := l.target(p.ID)
	if err != nil {
		return Prompt{}, err
	}
	old, _, err := load(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Prompt{}, fault.Invalid.Errorf("%s was left as it is: %w", path, err)
	}
	text := fmt.Sprintf("%s\n%s\n", old.HeadWith("title", strconv.Quote(title)), content)
	if len(text) > maxBytes {
		return Prompt{}, fault.TooLarge.Errorf("a prompt may be at most %d KB; shorten it, or make it a skill", maxBytes>>10)
	}
	if err := atomicfile.Write(path, []byte(text), 0o600); err != nil {
		return Prompt{}, err
	}
	return read(id, path), nil
}

// target returns where to save a prompt. An empty id gets a new one.
func (l Library) target(id string) (_, path string, err error) {
	if id != "" {
		path, err = l.file(id)
		return id, path, err
	}
	files, err := l.files()
	if len(files) >= maxPrompts {
		err = fault.TooLarge.Errorf("there are already %d prompts; delete some first", maxPrompts)
	}
	id = newID()
	return id, filepath.Join(string(l), id+".md"), err
}

func newID() string {
	var id [8]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// Delete moves a prompt to the library's trash folder.
func (l Library) Delete(id string) error {
	path, err := l.file(id)
	if err != nil {
		return err
	}
	trash := filepath.Join(string(l), trashDir, time.Now().Format("20060102-150405-")+newID())
	if err := os.MkdirAll(trash, 0o700); err != nil {
		return err
	}
	return os.Rename(path, filepath.Join(trash, filepath.Base(path)))
}
