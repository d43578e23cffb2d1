package notes

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"kalo/internal/fault"
	"kalo/internal/frontmatter"
)

// Draft is a note that has no file yet.
type Draft struct {
	Domain string // the inbox if empty
	Title  string
	Tags   []string
	Source string // where it came from: a file, an address, a feature
	Body   string
}

// Create writes a new note, named after its title, and returns its path. A
// name that is taken gets a number.
func (l *Library) Create(draft Draft, by Author) (name string, err error) {
	domain, err := CleanDomain(cmp.Or(draft.Domain, Inbox))
	if err != nil {
		return "", err
	}
	if strings.TrimSpace(draft.Title) == "" {
		return "", fault.Invalid.Errorf("a note needs a title")
	}
	err = l.change(func(d disk) error {
		name = d.freeName(path.Join(domain, slug(draft.Title)))
		_, err := l.rewrite(d, name, by, func(old file) (string, error) {
			if old.exists {
				return "", errExists(name)
			}
			return draft.Text(l.now()), nil
		})
		return err
	})
	return name, err
}

// Text returns the file of a draft that is written at the given time.
func (n Draft) Text(now time.Time) string {
	var text strings.Builder
	fmt.Fprintf(&text, "---\ntitle: %s\n", frontmatter.Quote(n.Title))
	if len(n.Tags) > 0 {
		fmt.Fprintf(&text, "tags: %s\n", frontmatter.QuoteList(n.Tags))
	}
	fmt.Fprintf(&text, "date: %s\nstatus: seed\n", now.Format(time.DateOnly))
	if n.Source != "" {
		fmt.Fprintf(&text, "source: %s\n", frontmatter.Quote(n.Source))
	}
	text.WriteString("---\n")
	if n.Body != "" {
		text.WriteString(strings.TrimRight(n.Body, "\n") + "\n")
	}
	return text.String()
}

func (d disk) freeName(base string) string {
	name := base + ".md"
	for n := 2; ; n++ {
		if _, err := d.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprintf("%s-%d.md", base, n)
	}
}
