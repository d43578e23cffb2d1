package llm

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"kalo/config"
	"kalo/internal/clip"
	"kalo/internal/mask"
)

// Kind says what can be done about an Error.
type Kind string

// The kinds of Error. Only Transient is worth sending again unchanged.
const (
	Transient  Kind = "transient"  // a rate limit, an outage, a cut or stalled reply
	Overflow   Kind = "overflow"   // the conversation does not fit in the window
	Moderation Kind = "moderation" // a content filter refused the input or the reply
	Signature  Kind = "signature"  // signed reasoning in the history is no longer accepted
	Auth       Kind = "auth"       // the key was refused
	Billing    Kind = "billing"    // the account has run out
	Rejected   Kind = "rejected"   // anything else that the provider will not do
)

// Error is a failed call. It never holds a key.
type Error struct {
	Kind    Kind
	Message string
	// RetryAfter is the wait that the provider asked for, or 0.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

const maxQuoted = 500 // characters of a provider's words

// A failure is an Error that has not been put into words yet.
type failure struct {
	kind       Kind
	status     int    // HTTP, or 0
	what       string // what the provider did, if not the usual for the kind
	words      string // the provider's own
	remedy     string // if not the usual for the kind
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.what + " " + f.words }

func (f *failure) usualWords() (what, remedy string) {
	switch f.kind {
	case Transient:
		return "could not answer", "try again in a while"
	case Overflow:
		return "found the conversation too long", "compact it, or check the model's contextWindow in models.json"
	case Moderation:
		return "stopped this by content moderation", "leave that content out, or use another model"
	case Signature:
		return "refused its own earlier reasoning", "start a /new session, or use another model"
	case Auth:
		return "refused the API key", "check that the key is set and belongs to this host, region and plan"
	case Billing:
		return "says that the account has run out", "top it up, or use another model"
	default:
		return "refused the request", "check the model's name, baseUrl and settings in models.json"
	}
}

// describe words f as one sentence about m's provider.
func (f *failure) describe(m config.Model) *Error {
	what, remedy := f.usualWords()
	text := fmt.Sprintf("provider %s (%s) %s", m.Provider, hostOf(m), cmp.Or(f.what, what))
	if f.status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", f.status)
	}
	if words := quotable(f.words, m); words != "" {
		text += ": " + words
	}
	return &Error{Kind: f.kind, Message: text + "; " + cmp.Or(f.remedy, remedy), RetryAfter: f.retryAfter}
}

// quotable makes a provider's words one short line with no secret in it.
func quotable(words string, m config.Model) string {
	secrets := []string{strings.TrimSpace(m.Key)}
	for _, value := range m.Headers {
		secrets = append(secrets, strings.TrimSpace(strings.TrimPrefix(value, "Bearer ")))
	}
	return strings.TrimSuffix(clip.Line(mask.Text(words, secrets), maxQuoted), ".")
}
