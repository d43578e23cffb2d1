package memories

import (
	"os"
	"slices"
	"strings"

	"kalo/internal/fold"
	"kalo/internal/recall"
	"kalo/internal/stamp"
)

// Search returns the cards that hold any word of a query as a substring, best
// first. A word counts most in the title, then in a tag, the first line and the rest.
func (n *Snapshot) Search(query string) []*Memory {
	words := strings.Fields(fold.String(query))
	scores := map[*Memory]int{}
	var found []*Memory
	for _, card := range n.Cards {
		for _, part := range []struct {
			text  string
			worth int
		}{{card.Title, 5}, {strings.Join(card.Tags, "\n"), 4}, {card.Summary(), 2}, {card.Content, 1}} {
			text := fold.String(part.text)
			for _, word := range words {
				if strings.Contains(text, word) {
					scores[card] += part.worth
				}
			}
		}
		if scores[card] > 0 {
			found = append(found, card)
		}
	}
	slices.SortStableFunc(found, func(a, b *Memory) int { return scores[b] - scores[a] })
	return found
}

// Match is a card that a question has lit.
type Match struct {
	*Memory
	recall.Hit
}

// Recall ranks the cards for a question. It leaves out flagged ones, and never gives a card's outdated text.
func (s *Store) Recall(question string, limit int) []Match {
	terms, snapshot := recall.TermsOf(question), s.Recent()
	matches := snapshot.rank(terms, limit)
	if slices.ContainsFunc(matches, func(m Match) bool {
		info, _ := os.Stat(s.Path(m.Slug))
		return !stamp.Same(info, snapshot.files[m.Slug].info)
	}) {
		return s.Now().rank(terms, limit)
	}
	return matches
}

func (n *Snapshot) rank(question recall.Terms, limit int) (matches []Match) {
	for _, hit := range n.index().Rank(question, 2*limit) {
		if card := n.Cards[hit.Text]; len(matches) < limit && card.Flagged() == "" {
			matches = append(matches, Match{card, hit})
		}
	}
	return matches
}
