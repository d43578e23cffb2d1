package slot

import (
	"slices"
	"strconv"
	"strings"

	"kalo/internal/fold"
)

// The verdicts on an approval. Each is also a word that Verdict knows.
const (
	Yes    = "yes"
	Always = "always"
	No     = "no"
)

// Verdict reads a text that is only a yes or a no, as every interface does. Any other gives "".
func Verdict(text string) string {
	switch strings.Trim(fold.String(text), " .!。\n") {
	case Yes, "y", "ok", "allow", "approve", "是", "好", "好的", "行", "可以", "同意", "允许", "批准":
		return Yes
	case Always, "总是", "始终允许":
		return Always
	case No, "n", "deny", "否", "不", "不要", "不行", "拒绝":
		return No
	}
	return ""
}

// Choice returns the option whose number was typed, or else the text. An option may itself be a number, and then means that.
func Choice(options []string, typed string) string {
	if n, err := strconv.Atoi(fold.String(typed)); err == nil && n >= 1 && n <= len(options) && !slices.Contains(options, typed) {
		return options[n-1]
	}
	return typed
}
