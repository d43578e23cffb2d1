// Package mask hides secrets in text that is about to be stored or shown.
package mask

import (
	"cmp"
	"slices"
	"strings"
)

// minLength spares placeholder keys such as "x" or "ollama", whose letters are everywhere.
const minLength = 8

const hidden = "[secret]"

// Text replaces each secret in text.
func Text(text string, secrets []string) string {
	for _, secret := range longestFirst(secrets) {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	return text
}

// longestFirst returns the secrets that are worth hiding. One may hold another.
func longestFirst(secrets []string) []string {
	sorted := slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.DeleteFunc(sorted, func(secret string) bool { return len(secret) < minLength })
}
