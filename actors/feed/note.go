package feed

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"kalo/internal/atomicfile"
)

const maxNoteLines = 1000

// noteBlock finds Kalo's part of a note. Its opening carries a digest of the
// lines, by which Kalo knows whether they are still its own.
var noteBlock = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<!-- feed ([\w-]+) -->\r?\n((?:- .*\n)*)<!-- /feed -->`)
})

func (s *Service) writeNote(sp *spec, items []FeedItem) error {
	path := s.home.Join("knowledge", "inbox", "feed-"+sp.ID+".md")
	old, err := os.ReadFile(path)
	text := string(old)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		text = noteHead(sp, s.system.Now())
	case err != nil:
		return err
	case !utf8.Valid(old):
		return fmt.Errorf("%s is not UTF-8 text, so it was left alone; save it as UTF-8", path)
	}
	text = withItems(text, items, sp.isRSS())
	if now, _ := os.ReadFile(path); !bytes.Equal(now, old) {
		return fmt.Errorf("%s is being edited; the next fetch will write to it", path)
	}
	return atomicfile.Write(path, []byte(text), 0o600)
}

func noteHead(sp *spec, now time.Time) string {
	title := strings.Join(strings.Fields(sp.Name), " ")
	return fmt.Sprintf("---\ntitle: %s\ntags: [feed]\ndate: %s\nstatus: seed\n_by: kalo\n_reviewed: false\n---\n", title, now.Format(time.DateOnly))
}

// withItems puts items in the last block that nobody has edited, or else in a
// new one at the end. Entries go above that block's lines; values replace them.
func withItems(text string, items []FeedItem, accumulate bool) string {
	before, after, kept := text+"\n", "\n", ""
	for _, at := range noteBlock().FindAllStringSubmatchIndex(text, -1) {
		if lines := strings.ReplaceAll(text[at[4]:at[5]], "\r\n", "\n"); digest(lines) == text[at[2]:at[3]] {
			before, after, kept = text[:at[0]], text[at[1]:], lines
		}
	}
	var lines []string
	for _, item := range items {
		lines = append(lines, noteLine(item))
	}
	if accumulate {
		earlier := slices.Collect(strings.Lines(kept))
		written := setOf(earlier) // by an attempt that a crash cut short
		lines = append(slices.DeleteFunc(lines, func(line string) bool { return written[line] }), earlier...)
	}
	block := strings.Join(lines[:min(len(lines), maxNoteLines)], "")
	return fmt.Sprintf("%s<!-- feed %s -->\n%s<!-- /feed -->%s", before, digest(block), block, after)
}

// noteLine escapes an item, so that a source can put no markup in a note.
func noteLine(item FeedItem) string {
	var text strings.Builder
	for _, r := range item.Text {
		if strings.ContainsRune("\\`*_[]<>", r) {
			text.WriteByte('\\')
		}
		text.WriteRune(r)
	}
	if item.Link == "" {
		return "- " + text.String() + "\n"
	}
	link := strings.NewReplacer("(", "%28", ")", "%29", "<", "%3C", ">", "%3E", " ", "%20", `\`, "%5C").Replace(item.Link)
	return fmt.Sprintf("- [%s](%s)\n", text.String(), link)
}
