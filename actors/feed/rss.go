package feed

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"kalo/internal/extract"
)

const (
	maxEntries = 1000 // later ones, which are the oldest, are not read
	maxLink    = 2000
)

var xmlEncoding = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding=["']([^"']+)`)
})

// entry is an item of RSS or an entry of Atom. As JSON, it is the row that a spec's fields see.
type entry struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Link    string `json:"link"`
	Date    string `json:"date"`
	Summary string `json:"summary"`
}

// key tells an entry from the others, whatever its source leaves out.
func (e entry) key() string { return digest(cmp.Or(e.ID, e.Link, e.Title, e.Summary)) }

func (e entry) row() extract.Row {
	text, _ := json.Marshal(e) // strings always encode
	return extract.Whole(string(text))
}

// withEntryFields lets a template use an entry's parts without declaring them.
func withEntryFields(declared map[string]extract.Field) map[string]extract.Field {
	fields := map[string]extract.Field{}
	for _, name := range []string{"id", "title", "link", "date", "summary"} {
		fields[name] = extract.Field{Path: name}
	}
	maps.Copy(fields, declared)
	return fields
}

// decodeXML goes by the encoding that the document declares.
func decodeXML(body []byte) ([]byte, error) {
	declared := xmlEncoding().FindSubmatch(body)
	if declared == nil {
		return unicode.UTF8BOM.NewDecoder().Bytes(body)
	}
	encoding, err := htmlindex.Get(string(declared[1]))
	if err != nil {
		return nil, fmt.Errorf("the reply declares the unknown encoding %.40q", declared[1])
	}
	return encoding.NewDecoder().Bytes(body)
}

// element is a child of an entry.
type element struct {
	XMLName xml.Name
	Type    string `xml:"type,attr"`
	Rel     string `xml:"rel,attr"`
	Href    string `xml:"href,attr"`
	Text    string `xml:",chardata"`
	Inner   string `xml:",innerxml"`
}

// parseEntries reads RSS 0.9 to 2.0 and Atom. Relative links start from base.
func parseEntries(text, base string) (entries []entry, err error) {
	decoder := xml.NewDecoder(strings.NewReader(strings.Map(dropControl, text)))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity // real feeds have bare & and &nbsp;
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for root := ""; len(entries) < maxEntries; {
		token, err := decoder.Token()
		start, isStart := token.(xml.StartElement)
		name := strings.ToLower(start.Name.Local)
		root = cmp.Or(root, name)
		switch {
		case (isStart || err != nil) && root != "rss" && root != "feed" && root != "rdf":
			return nil, errors.New("the reply is neither RSS nor Atom; look for the site's feed address")
		case errors.Is(err, io.EOF):
			return entries, nil
		case name == "item" || name == "entry":
			var item struct {
				Children []element `xml:",any"`
			}
			err = decoder.DecodeElement(&item, &start)
			entries = append(entries, entryOf(item.Children, start.Name.Space, base))
		}
		if err != nil {
			return nil, fmt.Errorf("the reply is broken: %w", err)
		}
	}
	return entries, nil
}

func dropControl(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' && r != '\r' {
		return -1 // XML forbids them, and pasted text has them
	}
	return r
}

func entryOf(children []element, namespace, base string) entry {
	first := map[string]element{}
	for _, child := range children {
		name := strings.ToLower(child.XMLName.Local)
		_, seen := first[name]
		foreign := child.XMLName.Space != namespace && name != "date" // such as media:title, but not dc:date
		if !seen && !foreign && (child.Rel == "" || child.Rel == "alternate") {
			first[name] = child
		}
	}
	text := func(name string) string { return strings.TrimSpace(first[name].Text) }
	e := entry{
		ID:      cmp.Or(text("guid"), text("id")),
		Title:   strings.TrimSpace(first["title"].plain(first["title"].Type == "html")),
		Date:    cmp.Or(text("pubdate"), text("published"), text("updated"), text("date")),
		Summary: cmp.Or(first["description"].plain(true), first["summary"].plain(first["summary"].Type == "html"), first["content"].plain(true)),
	}
	e.Title = cmp.Or(e.Title, fmt.Sprintf("%.200s", e.Summary)) // microblogs have none
	e.Link = webLink(cmp.Or(first["link"].Href, text("link")), base)
	return e
}

// plain returns an element's text without markup.
func (e element) plain(isHTML bool) string {
	markup := e.Text
	if e.Type == "xhtml" {
		markup = e.Inner
	} else if !isHTML {
		return e.Text
	}
	var out strings.Builder
	for tokens := html.NewTokenizer(strings.NewReader(markup)); ; {
		switch tokens.Next() {
		case html.ErrorToken:
			return strings.TrimSpace(out.String())
		case html.TextToken:
			out.Write(tokens.Text())
		default:
			if name, _ := tokens.TagName(); string(name) == "p" || string(name) == "br" || string(name) == "li" {
				out.WriteByte(' ')
			}
		}
	}
}

// webLink returns an absolute http or https address, or nothing.
func webLink(link, base string) string {
	from, err := url.Parse(base)
	if err != nil {
		from = &url.URL{}
	}
	from.User = nil
	u, err := from.Parse(link)
	if err != nil || link == "" || len(link) > maxLink || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return u.String()
}
