package source

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kalo/internal/calendar"
	"kalo/internal/extract"
)

// The kinds of source.
const (
	Macro = "macro" // gives numbers to the daily snapshot
	Stock = "stock" // gives rows about a company
)

const (
	maxEndpoints = 10
	maxFields    = 100
)

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`) })

// IsName reports whether text can name a source or a series.
func IsName(text string) bool { return namePattern().MatchString(text) }

// IsReserved reports whether the history uses a name itself, so that no series can have it.
func IsReserved(name string) bool {
	return slices.Contains([]string{"date", "at", "as_of", "errors", "yield_date"}, name)
}

// Source is one set of facts, and the places that offer it.
type Source struct {
	ID        string            `json:"id"`
	Kind      string            `json:"kind,omitempty"`
	Enabled   *bool             `json:"enabled,omitempty"`
	CacheSec  *int              `json:"cacheSec,omitempty"`
	Strict    *bool             `json:"strict,omitempty"`    // it blocks callers, so it gets a longer last wait
	StaleDays int               `json:"staleDays,omitempty"` // a value older than this is frozen
	Units     map[string]string `json:"units,omitempty"`
	Endpoints []Endpoint        `json:"endpoints,omitempty"` // the first, then its fallbacks
	History   []Endpoint        `json:"history,omitempty"`   // these give a row for each past day
}

// Endpoint is a request, and how to read its reply.
type Endpoint struct {
	URL      string            `json:"url"`
	Form     string            `json:"form,omitempty"` // makes it a POST
	Headers  map[string]string `json:"headers,omitempty"`
	Encoding string            `json:"encoding,omitempty"`
	Rows     extract.Rows      `json:"rows,omitzero"`
	None     string            `json:"none,omitempty"`     // a regex for the reply that means "no rows"
	PageSize int               `json:"pageSize,omitempty"` // a page of this many rows may have a next
	Fields   map[string]Field  `json:"fields"`
	AsOf     []Field           `json:"asOf,omitempty"` // a date, and perhaps a time of day
	Zone     string            `json:"zone,omitempty"` // of AsOf; Shanghai if empty
	Late     bool              `json:"late,omitempty"` // a day's figure is not known until the next day in Shanghai
}

// Field is one of the feeds' extractors, with what quotes need besides.
type Field struct {
	extract.Field
	Var      string  `json:"var,omitempty"`     // read only the text of NAME="…"
	CountIn  string  `json:"countIn,omitempty"` // count the items of this array whose value is above zero
	AsOf     []Field `json:"asOf,omitempty"`    // in place of the endpoint's
	Optional bool    `json:"optional,omitempty"`
}

// On reports whether the source is in use.
func (s Source) On() bool { return s.Enabled == nil || *s.Enabled }

// Keys returns the names of all that the source gives, in order.
func (s Source) Keys() (keys []string) {
	for _, e := range s.Endpoints {
		keys = slices.AppendSeq(keys, maps.Keys(e.Fields))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Host names the machine that an endpoint asks.
func (e Endpoint) Host() string {
	_, rest, _ := strings.Cut(e.URL, "://")
	authority, _, _ := strings.Cut(rest, "/")
	authority, _, _ = strings.Cut(authority, "?")
	return authority[strings.LastIndex(authority, "@")+1:]
}

// Daily reports whether the endpoint answers for one day at a time.
func (e Endpoint) Daily() bool { return strings.Contains(e.URL+e.Form, "{day}") }

// completeFallbacks lets an endpoint without fields be read as the one before it.
// It keeps its own request, as a header may hold a key for the other host.
func (s Source) completeFallbacks() {
	for _, endpoints := range [][]Endpoint{s.Endpoints, s.History} {
		for i, e := range endpoints {
			if i > 0 && e.Fields == nil {
				endpoints[i] = endpoints[i-1]
				endpoints[i].URL, endpoints[i].Form, endpoints[i].Headers = e.URL, e.Form, e.Headers
			}
		}
	}
}

func (s Source) check() error {
	switch {
	case !IsName(s.ID):
		return errors.New("its id must be a letter and up to 39 more letters, digits or underscores")
	case len(s.Endpoints) == 0 || len(s.Endpoints) > maxEndpoints || len(s.History) > maxEndpoints:
		return fmt.Errorf("it needs 1 to %d endpoints, and may have as many for history", maxEndpoints)
	case s.StaleDays < 0 || *s.CacheSec < 0:
		return errors.New("staleDays and cacheSec cannot be negative")
	}
	for _, e := range slices.Concat(s.Endpoints, s.History) {
		if err := e.check(s.Kind); err != nil {
			return err
		}
	}
	return nil
}

func (e Endpoint) check(kind string) error {
	if !isWebAddress(e.URL) {
		return errors.New("each endpoint needs a url that starts with http:// or https://")
	}
	if !slices.Contains([]string{"", "gbk", "utf-8", "utf8"}, keyword(e.Encoding)) {
		return fmt.Errorf("encoding is %.20q; use gbk or utf-8", e.Encoding)
	}
	if len(e.Fields) == 0 || len(e.Fields) > maxFields {
		return fmt.Errorf("each endpoint needs 1 to %d fields", maxFields)
	}
	for name, f := range e.Fields {
		switch {
		case !IsName(name):
			return fmt.Errorf("the field %.40q must be named in lower-case letters, digits and underscores", name)
		case kind == Macro && IsReserved(name):
			return fmt.Errorf("the history uses the name %q itself; give the field another", name)
		case f.Const == "" && f.Path == "" && f.Regex == "" && f.Index == nil:
			return fmt.Errorf("the field %q needs a path, a regex or an index", name)
		}
	}
	if _, err := regexp.Compile(e.None); err != nil {
		return fmt.Errorf("none: %w", err)
	}
	_, err := calendar.Zone(strings.TrimSpace(e.Zone))
	return err
}

func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func keyword(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
