package extract

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/tidwall/gjson"
)

const (
	maxRegex  = 2000 // bytes
	regexTime = time.Second
)

var errSlowRegex = errors.New("its regex needs more than a second, or too much memory; make it simpler")

// Field takes one value from a row. The first extractor that is set counts:
// Const, Path, Regex, Index.
type Field struct {
	Const string `json:"const,omitempty"`
	Path  string `json:"path,omitempty"`
	Regex string `json:"regex,omitempty"`
	Group *int   `json:"group,omitempty"` // 1 if nil
	Index *int   `json:"index,omitempty"`
	Sep   string `json:"sep,omitempty"` // a comma if empty

	Scale  *float64 `json:"scale,omitempty"`
	Digits *int     `json:"digits,omitempty"`
	Plus   bool     `json:"plus,omitempty"`
	Prefix string   `json:"prefix,omitempty"`
	Suffix string   `json:"suffix,omitempty"`
}

// Reader reads the fields of one reply, whose regexes share a second between them.
type Reader struct {
	compiled map[string]*regexp2.Regexp // nil for an invalid one
	spent    time.Duration
}

// NewReader returns a Reader for one goroutine.
func NewReader() *Reader { return &Reader{compiled: map[string]*regexp2.Regexp{}} }

// Read returns a field's formatted value, which is empty if nothing was found.
func (r *Reader) Read(f Field, row *Row) (string, error) {
	switch {
	case f.Const != "":
		return f.Format(f.Const), nil
	case f.Path != "":
		if value := follow(row.json, f.Path); value.Type != gjson.Null {
			return f.Format(textOf(value)), nil
		}
	case f.Regex != "":
		match, err := r.match(f.Regex, row.Text())
		if match == nil {
			return "", err
		}
		return f.Format(group(match, *cmp.Or(f.Group, new(1)))), nil
	case f.Index != nil:
		return f.Format(segment(row.Text(), cmp.Or(f.Sep, ","), *f.Index)), nil
	}
	return "", nil
}

func (r *Reader) match(pattern, text string) (*regexp2.Match, error) {
	re, known := r.compiled[pattern]
	if !known {
		re, _ = compile(pattern) // Recipe.Warnings tells of it
		r.compiled[pattern] = re
	}
	if re == nil {
		return nil, nil
	}
	re.MatchTimeout = regexTime - r.spent
	start := time.Now()
	match, err := re.FindStringMatch(text)
	if r.spent += time.Since(start); err != nil || r.spent >= regexTime {
		return nil, errSlowRegex // the engine's own error quotes the whole text
	}
	return match, nil
}

func compile(pattern string) (*regexp2.Regexp, error) {
	return regexp2.Compile(pattern, regexp2.ECMAScript, regexp2.OptionMaintainCaptureOrder())
}

func group(match *regexp2.Match, number int) string {
	if number < 0 || number >= match.GroupCount() {
		return ""
	}
	return match.GroupByNumber(number).String()
}

func segment(text, sep string, index int) string {
	for part := range strings.SplitSeq(text, sep) {
		if index == 0 {
			return part
		}
		index--
	}
	return ""
}
