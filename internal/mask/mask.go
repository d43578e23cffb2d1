// Package mask hides secrets in text that is about to be stored or shown.
package mask

import (
	"cmp"
	"slices"
	"strings"
)

// minLength spares placeholder keys such as "x" or "ollama", whose letters are everywhere.
const minLength = 8

// Text replaces each secret in text.
func Text(text string, secrets []string) string {
	// Longest first, in case one holds another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if len(secret) >= minLength {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}
