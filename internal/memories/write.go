package memories

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"kalo/internal/atomicfile"
	"kalo/internal/clip"
	"kalo/internal/fault"
	"kalo/internal/frontmatter"
)

const (
	maxTitle        = 200 // characters
	maxTags         = 20
	maxContentBytes = 64 << 10
	stampLayout     = "2006-01-02T15:04:05.000Z"
)

// Absent is the Version of a card that does not exist.
const Absent = "absent"

// MemoryDraft is a card to be written.
type MemoryDraft struct {
	Slug    string   `json:"slug,omitempty"` // by default, made from the title
	Title   string   `json:"title"`
	Content string   `json:"content"`
	Tags    []string `json:"tags,omitempty"`   // nil keeps those of the card that is replaced
	Pinned  *bool    `json:"pinned,omitempty"` // as does nil here
	// Version, if given, must be that of the card that is replaced.
	Version string `json:"version,omitempty"`

	// Source is set, by code, when Kalo is the author.
	Source string `json:"-"`
	// Trusted says that a person has read this text, so that the scan need not pass it.
	Trusted bool `json:"-"`
}

// Clean returns the draft as it would be saved, with its slug, or says what is wrong with it.
func (d MemoryDraft) Clean() (MemoryDraft, error) {
	d.Title = strings.Join(strings.Fields(d.Title), " ")
	d.Content = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(d.Content))
	if d.Tags != nil {
		tags := strings.FieldsFunc(strings.Join(d.Tags, ","), func(r rune) bool { return strings.ContainsRune(",，、[]\"\\", r) || unicode.IsControl(r) })
		d.Tags = []string{}
		for _, tag := range tags {
			if tag = strings.Join(strings.Fields(tag), " "); tag != "" && len(d.Tags) <= maxTags && !slices.Contains(d.Tags, tag) {
				d.Tags = append(d.Tags, tag)
			}
		}
	}
	d.Slug = cmp.Or(strings.TrimSuffix(strings.TrimSpace(d.Slug), ".md"), SlugOf(d.Title))
	all := d.Title + d.Content + strings.Join(d.Tags, "")
	switch {
	case d.Title == "" || d.Content == "":
		return d, fault.Invalid.Errorf("a memory needs a title and content")
	case utf8.RuneCountInString(d.Title) > maxTitle || len(d.Tags) > maxTags || len(all) > maxContentBytes:
		return d, fault.TooLarge.Errorf("a memory may have %d characters of title, %d tags and %d KB in all; keep long text as a note", maxTitle, maxTags, maxContentBytes>>10)
	case slices.ContainsFunc(append([]string{d.Title, d.Content}, d.Tags...), isGarbled):
		return d, fault.Invalid.Errorf("a memory must be UTF-8 text, with no NUL")
	}
	return d, checkSlug(d.Slug)
}

// isGarbled is for each part alone, as two broken ones can join into a sound character.
func isGarbled(text string) bool { return !utf8.ValidString(text) || strings.ContainsRune(text, 0) }

func checkSlug(slug string) error {
	if slug == "" || slug[0] == '.' || len(slug) > 245 || !filepath.IsLocal(slug+".md") || strings.EqualFold(slug, "README") ||
		strings.ContainsFunc(slug, func(r rune) bool { return r == '/' || r == '\\' || unicode.IsControl(r) }) {
		return fault.Invalid.Errorf("%.80q cannot name a memory; give a slug of letters, digits and hyphens", slug)
	}
	return nil
}

// Save writes a card. One that it replaces keeps its other fields, and its old text goes to the trash.
// Saving the same again changes nothing, so a caller may repeat it after a crash.
func (s *Store) Save(d MemoryDraft) (*Memory, error) {
	d, err := d.Clean()
	if err != nil {
		return nil, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	text, old, err := s.current(d.Slug)
	if err != nil {
		return nil, err
	}
	if d.Tags == nil {
		d.Tags = old.Tags
	}
	d.Pinned = cmp.Or(d.Pinned, &old.Pinned)
	reworded := seal(d.Title, d.Tags, d.Content) != seal(old.Title, old.Tags, old.Content)
	if !reworded && *d.Pinned == old.Pinned && (!d.Trusted || old.Flagged() == "") {
		return old, nil
	}
	if err := old.check(d.Slug, d.Version); err != nil {
		return nil, err
	}
	if text != "" {
		if err := s.keep(d.Slug); err != nil {
			return nil, err
		}
	}
	now := time.Now()
	text = d.render(text, reworded, now.UTC().Format(stampLayout))
	if err := atomicfile.Write(s.Path(d.Slug), []byte(text), 0o600); err != nil {
		return nil, err
	}
	return parse(d.Slug, text, now)
}

// current reads a card afresh. One that does not exist has no text and the version Absent.
func (s *Store) current(slug string) (text string, card *Memory, err error) {
	if text, err = s.read(slug); errors.Is(err, fs.ErrNotExist) {
		return "", &Memory{Version: Absent}, nil
	}
	if err == nil {
		card, err = parse(slug, text, time.Time{})
	}
	if err != nil {
		return "", nil, fault.Invalid.Errorf("%s is left as it is, since %v", s.Path(slug), err)
	}
	return text, card, nil
}

func (m *Memory) check(slug, version string) error {
	switch version {
	case "", m.Version:
		return nil
	case Absent:
		return fault.Conflict.Errorf("there is already a memory called %s; edit that one, or use another title", slug)
	default:
		return fault.Conflict.Errorf("the memory %s has changed meanwhile; look at it again", slug)
	}
}

func (d MemoryDraft) render(old string, reworded bool, now string) string {
	head := strings.TrimSuffix(old, frontmatter.Parse(old).Body)
	set := func(key, value string) {
		if value == "" {
			head = frontmatter.Delete(head, key)
		} else {
			head = frontmatter.Set(head, key, value)
		}
	}
	seal := strconv.Quote(seal(d.Title, d.Tags, d.Content))
	quoted := make([]string, len(d.Tags))
	for i, tag := range d.Tags {
		quoted[i] = `"` + tag + `"`
	}
	set("title", `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(d.Title)+`"`)
	set("tags", "["+strings.Join(quoted, ", ")+"]")
	if old == "" {
		set("created", now)
	}
	if reworded {
		set("updated", now)
		for _, key := range []string{"_by", "_source", "_seal", "_trusted"} {
			set(key, "")
		}
	}
	if reworded && d.Source != "" {
		set("_by", "kalo")
		set("_source", frontmatter.Quote(d.Source))
		set("_seal", seal)
	}
	if set("_pinned", ""); *d.Pinned {
		set("_pinned", "true")
	}
	if d.Trusted && Suspicion((&Memory{Title: d.Title, Tags: d.Tags, Content: d.Content}).text()) != "" {
		set("_trusted", seal)
	}
	return strings.TrimRight(head, "\n") + "\n\n" + d.Content + "\n"
}

// Delete moves a card to the trash. Version, if given, must be the card's.
func (s *Store) Delete(slug, version string) error {
	if err := checkSlug(slug); err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	text, card, err := s.current(slug)
	if err != nil {
		return err
	}
	if text == "" {
		return fault.NotFound.Errorf("there is no memory called %.80q", slug)
	}
	if err := card.check(slug, version); err != nil {
		return err
	}
	if err := s.keep(slug); err != nil {
		return err
	}
	return os.Remove(s.Path(slug))
}

// keep copies a card to the trash, under a name that only the same text can have.
func (s *Store) keep(slug string) error {
	data, err := os.ReadFile(s.Path(slug))
	if err == nil {
		err = atomicfile.Write(filepath.Join(s.dir, ".trash", clip.Runes(slug, maxSlug-10)+"."+digest(string(data))+".md"), data, 0o600)
	}
	if err != nil {
		return fault.Unavailable.Errorf("the memory %s is left as it is, since no copy could be put in the trash: %w", slug, err)
	}
	return nil
}
