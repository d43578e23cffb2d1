package memories

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"kalo/internal/recall"
)

// Snapshot is the folder at one moment. Nothing in it may be changed.
type Snapshot struct {
	Cards    []*Memory // the latest first
	Standing []*Memory // the pinned first
	Problems []string

	files  map[string]file
	folder fs.FileInfo
	index  func() *recall.Index
}

// file is one card, or why it is not.
type file struct {
	info    fs.FileInfo
	settled bool // info is old enough to rely on
	card    *Memory
	problem string
}

func (n *Snapshot) arrange() {
	var cards, pinned, others []*Memory
	for _, f := range n.files {
		if f.card != nil {
			cards = append(cards, f.card)
		}
	}
	slices.SortFunc(cards, func(a, b *Memory) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.Slug, b.Slug)) })
	for _, card := range cards {
		if card.Pinned {
			pinned = append(pinned, card)
		} else if card.Standing() {
			others = append(others, card)
		}
	}
	n.Cards, n.Standing = cards, slices.Concat(pinned, others)
	n.index = sync.OnceValue(func() *recall.Index {
		texts := make([]recall.Terms, len(cards))
		for i, card := range cards {
			texts[i] = card.terms
		}
		return recall.NewIndex(texts)
	})
}

// Card returns the card with a slug, or nil.
func (n *Snapshot) Card(slug string) *Memory { return n.files[slug].card }

// SlugFor names the file for a new card, which replaces another only if isSame accepts that.
// Titles such as "C++" and "C#" have one slug, so the later gets a number.
func (n *Snapshot) SlugFor(title string, isSame func(*Memory) bool) string {
	stem := SlugOf(title)
	slug := stem
	for i := 2; n.Card(slug) != nil && !isSame(n.Card(slug)); i++ {
		slug = fmt.Sprintf("%s-%d", stem, i)
	}
	return slug
}
