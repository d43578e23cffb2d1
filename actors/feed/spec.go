package feed

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"kalo/internal/extract"
	"kalo/internal/jsonfile"
)

// Where a feed's items go.
const (
	ticker = "ticker"
	card   = "card"
	alert  = "alert"
	note   = "note"
)

const (
	maxSpecSize  = 64 << 10
	defaultEvery = 60 // seconds, as are the next two
	minEvery     = 5
	maxEvery     = 366 * 24 * 3600
)

var idPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,64}$`) })

// spec is a feed's file, with the defaults filled in.
type spec struct {
	ID       string  `json:"id"`
	Name     string  `json:"name"`
	EverySec float64 `json:"everySec"`
	Surface  string  `json:"surface"`
	Enabled  any     `json:"enabled"`
	Request  request `json:"request"`
	Format   string  `json:"format"`
	extract.Recipe
}

type request struct {
	URL      string            `json:"url"`
	Encoding string            `json:"encoding"`
	Headers  map[string]string `json:"headers"`
}

func (s *spec) every() time.Duration { return time.Duration(s.EverySec) * time.Second }
func (s *spec) enabled() bool        { return s.Enabled != false }
func (s *spec) isRSS() bool          { return s.Format == "rss" || s.Format == "atom" }

// parseSpec reads a file's text. A spec that it returns can be fetched.
func parseSpec(text []byte) (*spec, error) {
	if len(text) > maxSpecSize {
		return nil, fmt.Errorf("it is larger than the limit of %d KB", maxSpecSize>>10)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it is empty; a feed needs id, name, request, fields and template")
	}
	s := &spec{EverySec: defaultEvery}
	if err := jsonfile.Decode(text, s); err != nil {
		return nil, err
	}
	s.Name, s.Request.URL = strings.TrimSpace(s.Name), strings.TrimSpace(s.Request.URL)
	s.EverySec = min(max(math.Round(s.EverySec), minEvery), maxEvery)
	s.Surface, s.Format = cmp.Or(keyword(s.Surface), ticker), keyword(s.Format)
	if s.isRSS() {
		s.Template = cmp.Or(s.Template, "{title}")
		s.Fields = withEntryFields(s.Fields)
	}
	return s, cmp.Or(s.check(), s.Request.check(), s.Check(), checkOneAddress(gjson.ParseBytes(text)))
}

func keyword(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func (s *spec) check() error {
	switch {
	case !idPattern().MatchString(s.ID):
		return errors.New(`id must be 1 to 64 ASCII letters, digits, - and _, as in "id": "gold-price"`)
	case strings.EqualFold(s.ID+".json", secretsFile):
		return fmt.Errorf("id cannot be %q, which names the file of secrets", s.ID)
	case s.Name == "":
		return errors.New(`name is missing; add one such as "name": "Gold"`)
	case !slices.Contains([]string{ticker, card, alert, note}, s.Surface):
		return fmt.Errorf("surface is %q; use ticker, card, alert or note", s.Surface)
	case s.Format != "" && !s.isRSS():
		return fmt.Errorf(`format is %q; use "rss" for RSS and Atom, and leave it out for JSON or text`, s.Format)
	}
	return nil
}

func (r request) check() error {
	u, err := url.Parse(secretUse().ReplaceAllString(r.URL, "0"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return errors.New("request.url must be an http or https address")
	}
	for name := range r.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("a header cannot be called %q", name)
		}
	}
	return nil
}

// checkOneAddress refuses "url" beside "URL": a person who approves the spec could read the wrong one.
func checkOneAddress(object gjson.Result) error {
	for _, name := range []string{"request", "url"} {
		var found []gjson.Result
		for key, value := range object.ForEach {
			if strings.EqualFold(key.Str, name) {
				found = append(found, value)
			}
		}
		if len(found) != 1 {
			return fmt.Errorf("%s must appear once", name)
		}
		object = found[0]
	}
	return nil
}

// digest is a short name for some text.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return base64.RawURLEncoding.EncodeToString(sum[:9])
}
