// Package memories keeps what Kalo knows about its user: a folder of Markdown cards, one fact each.
//
// The files are the truth. A card that Kalo wrote carries a seal, which an edit
// by hand breaks, and from then on the card is the user's own. Whatever is
// replaced or deleted goes to .trash first.
package memories

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"kalo/internal/clip"
	"kalo/internal/frontmatter"
	"kalo/internal/recall"
	"kalo/internal/skills/scan"
)

const (
	maxSlug    = 60 // characters
	maxSummary = 80 // characters
)

// Memory is one card.
type Memory struct {
	Slug    string    `json:"slug"` // its file's name, without .md
	Title   string    `json:"title"`
	Tags    []string  `json:"tags"`
	Content string    `json:"content"`
	Updated time.Time `json:"updated"`
	Pinned  bool      `json:"pinned"`
	// Source says where Kalo got it. It is empty if the user wrote the card, or has edited it.
	Source  string `json:"source"`
	Version string `json:"version"` // changes with the file

	kind    string
	terms   recall.Terms
	flagged func() string
}

func parse(slug, text string, modified time.Time) (*Memory, error) {
	doc := frontmatter.Parse(text)
	if !doc.HasBlock() || doc.Get("title") == "" {
		return nil, errors.New("it has no title; start it with a line of ---, then title: and a title, then --- again")
	}
	m := &Memory{
		Slug: slug, Title: doc.Get("title"), Tags: append([]string{}, doc.List("tags")...), Content: strings.TrimSpace(doc.Body),
		Updated: modified, Pinned: strings.EqualFold(doc.Get("_pinned"), "true"), Version: digest(text), kind: doc.Get("type"),
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if updated, err := time.ParseInLocation(layout, strings.Replace(doc.Get("updated"), " ", "T", 1), time.Local); err == nil {
			m.Updated = updated
			break
		}
	}
	seal := seal(m.Title, m.Tags, m.Content)
	if doc.Get("_seal") == seal {
		m.Source = doc.Get("_source")
	}
	trusted := doc.Get("_trusted") == seal
	m.terms = recall.TermsOf(m.text())
	// The scan costs more than all the rest, so it waits until the card is about to be shown.
	m.flagged = sync.OnceValue(func() string {
		if trusted {
			return ""
		}
		return Suspicion(m.text())
	})
	return m, nil
}

func (m *Memory) text() string {
	return m.Title + "\n" + strings.Join(m.Tags, " ") + "\n" + m.Content
}

// Flagged says why the card is kept from the model, or is empty.
func (m *Memory) Flagged() string { return m.flagged() }

// Suspicion says why a text looks like an attack on the model or the user, or is empty.
func Suspicion(text string) string {
	if findings := scan.File("memory.md", []byte(text)); len(findings) > 0 {
		return findings[0].Reason
	}
	return ""
}

// Standing reports whether the card applies whatever the question is.
func (m *Memory) Standing() bool {
	return m.Pinned || strings.EqualFold(m.kind, "preference") || m.HasTag("preference") || m.HasTag("偏好")
}

// HasTag reports whether the card has a tag, in any case.
func (m *Memory) HasTag(tag string) bool {
	return slices.ContainsFunc(m.Tags, func(t string) bool { return strings.EqualFold(t, tag) })
}

// Summary returns the start of the card's first line.
func (m *Memory) Summary() string {
	line, _, _ := strings.Cut(m.Content, "\n")
	return clip.Runes(strings.TrimLeft(line, "# "), maxSummary)
}

// SlugOf returns the name of the file for a title. Letters of any script are kept.
func SlugOf(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slug := strings.TrimRight(clip.Runes(strings.Join(words, "-"), maxSlug), "-…")
	return cmp.Or(slug, "m-"+digest(title))
}

func seal(title string, tags []string, content string) string {
	return digest(strconv.Quote(title) + strings.Join(tags, ",") + "\n" + content)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:6])
}
