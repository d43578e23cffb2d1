package notes

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kalo/internal/fold"
)

// find returns the hits of a query, as "path:line".
func (s shelf) find(query string) []string { return s.search(NoteQuery{Query: query}) }

func (s shelf) search(q NoteQuery) (places []string) {
	s.t.Helper()
	found, err := s.Search(q)
	s.must(err)
	for _, hit := range found.Hits {
		places = append(places, fmt.Sprintf("%s:%d", hit.Path, hit.Line))
	}
	return places
}

func TestSearch(t *testing.T) {
	s := newShelf(t,
		"a.md", "周一\r\n周五讨论了部署方案和redis迁移\r\n", "b.md", "ＲＥＤＩＳ\nRedis\nredis\nredis a.*b",
		"t.md", "---\ntitle: On Redis\n---", "Kafka.md", "queue", "cr.md", "---\rtitle: 'Mac''s'\r---\rclassic\r",
		"u16.md", "\xff\xfeh\x00i\x00!\x00", ".trash/a.md.1789183200.md", "旧稿")
	tests := []struct {
		name string
		NoteQuery
		want string
	}{
		{"two Chinese characters find their line", NoteQuery{Query: "部署"}, "[a.md:2]"},
		{"so does one", NoteQuery{Query: "周"}, "[a.md:1 a.md:2]"},
		{"titles come first, and a note gives three lines", NoteQuery{Query: "ｒeDis"}, "[t.md:2 b.md:1 b.md:2 b.md:3 a.md:2]"},
		{"the limit counts lines", NoteQuery{Query: "redis", Limit: 2}, "[t.md:2 b.md:1]"},
		{"a file name is a title", NoteQuery{Query: "kafka"}, "[Kafka.md:1]"},
		{"a query is no pattern", NoteQuery{Query: ".*"}, "[b.md:4]"},
		{"UTF-16 is read", NoteQuery{Query: "HI!"}, "[u16.md:1]"},
		{"CR alone ends a line", NoteQuery{Query: "classic"}, "[cr.md:4]"},
		{"a title is found as it reads, not as it is quoted", NoteQuery{Query: "mac's"}, "[cr.md:1]"},
		{"the trash is not", NoteQuery{Query: "旧稿"}, "[]"},
		{"a blank query finds nothing", NoteQuery{Query: " "}, "[]"},
		{"a question is no substring", NoteQuery{Query: "Redis 的部署方案是什么？"}, "[]"},
		{"but its words find the note that has most of them", NoteQuery{Query: "Redis 的部署方案是什么？", Loose: true, Limit: 1}, "[a.md:2]"},
		{"a word is not found inside another", NoteQuery{Query: "what is on edis", Loose: true}, "[]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s.Close()
			want(t, s.search(tt.NoteQuery), tt.want) // with no catalog
			s.catalog()
			want(t, s.search(tt.NoteQuery), tt.want)
		})
	}
}

func (s *shelf) catalog() {
	_, err := s.current()
	s.must(err)
}

func TestASearchDoesNotWaitForACatalogThatIsBeingRead(t *testing.T) {
	s := newShelf(t, "a.md", strings.Repeat("x", 2*sector)+"needle", "b.md", "---\ntitle: \"\\u90e8\"\n---\n", "c.md", "⽅案", "方案.md", "")
	s.mu.Lock()
	defer s.mu.Unlock()
	want(t, s.find("needle"), "[a.md:1]")
	want(t, s.find("部"), "[b.md:1]")
	want(t, s.find("方案"), "[方案.md:1 c.md:1]")
}

func TestALargeLibraryRanksAlikeFromItsFilesAndItsScratchFile(t *testing.T) {
	for _, writable := range []bool{true, false} {
		s := newShelf(t)
		if s.scratch = t.TempDir(); !writable {
			s.scratch = s.Absolute("0/0.md")
		}
		for n := range 200 {
			s.byHand(fmt.Sprint(n%3, "/", n, ".md"), fmt.Sprintf("---\ntitle: T%d\n---\n%s\n%s", n, strings.Repeat("Ｘ中", 1000+n), strings.Repeat("Needle ", n%5)))
		}
		domain := "1"
		for _, q := range []NoteQuery{{Query: "needle"}, {Query: "t17 needle", Loose: true}, {Query: "x中", NoteFilter: NoteFilter{Domain: &domain}}} {
			s.Close()
			first, err := s.Search(q)
			s.must(err)
			waited := s.scanner != nil
			s.catalog()
			second, err := s.Search(q)
			s.must(err)
			if waited || len(first.Hits) != usualHits || !reflect.DeepEqual(first, second) {
				t.Errorf("%q waited for a catalog (%v), or gave %v and then %v", q.Query, waited, first, second)
			}
		}
		used := slices.ContainsFunc(s.scanner.catalog.notes, func(e *entry) bool { return e.scratch != nil })
		left, _ := os.ReadDir(s.scratch)
		want(t, []any{used, len(left)}, fmt.Sprint([]any{writable, 0}))
		s.byHand("1/1.md", "edited")
		want(t, s.find("edited"), "[1/1.md:1]")
	}
}

func TestAHitShowsItsMatchFarIntoALine(t *testing.T) {
	found, err := newShelf(t, "a.md", strings.Repeat("Ａ中", 5000)+"Needle"+strings.Repeat("z", 500)).Search(NoteQuery{Query: "needle"})
	if err != nil || !strings.HasPrefix(found.Hits[0].Text, "…"+strings.Repeat("Ａ中", 15)+"Needle") || len([]rune(found.Hits[0].Text)) > hitRunes+2 {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestEveryEditByHandIsSeenAtOnce(t *testing.T) {
	for _, watched := range []bool{true, false} {
		s, random := newShelf(t), rand.New(rand.NewPCG(1, 2))
		s.catalog()
		files, letters := map[string]string{}, []rune("aBＢ部署\n")
		some := func(n int) (text string) {
			for range n {
				text += string(letters[random.IntN(len(letters))])
			}
			return text
		}
		for step := range 200 {
			dir := fmt.Sprint(random.IntN(3), "/")
			switch name := fmt.Sprint(dir, random.IntN(4), ".md"); random.IntN(8) {
			case 0:
				s.must(os.RemoveAll(s.Absolute(name)))
				delete(files, name)
			case 1: // the folder goes, with no event for its files
				if os.Rename(s.Absolute(dir), s.Absolute(fmt.Sprint(".", step))) == nil {
					for n := range 4 {
						delete(files, fmt.Sprint(dir, n, ".md"))
					}
				}
			default:
				files[name] = some(12)
				s.byHand(name, files[name])
			}
			query := strings.ReplaceAll(some(2), "\n", "a")
			var holders, got []string
			for name, text := range files {
				if strings.Contains(fold.String(text), fold.String(query)) {
					holders = append(holders, name)
				}
			}
			for _, place := range s.find(query) {
				got = append(got, place[:len("0/0.md")])
			}
			slices.Sort(got)
			if slices.Sort(holders); !slices.Equal(slices.Compact(got), holders) || len(s.scanner.files) != len(files) {
				t.Fatalf("watched %v, step %d: %q is in %v of %d, not %v of %d", watched, step, query, holders, len(files), got, len(s.scanner.files))
			}
			if !watched {
				s.scanner.watcher.Close()
			}
		}
	}
}

func TestATermIsFoundWhereverItsAnchorsAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	letters := func(n int) (text string) {
		for range n {
			text += []string{"a", "b", "c", "`", "一"}[random.IntN(5)]
		}
		return text
	}
	for range 5000 {
		text, terms := letters(random.IntN(80)), []term{{text: letters(1 + random.IntN(4))}}
		anchorIn(1, func(int) string { return text }, terms)
		if got, want := terms[0].index(text, 0), strings.Index(text, terms[0].text); got != want {
			t.Fatalf("%+v is at %d in %q, want %d", terms[0], got, text, want)
		}
	}
}
