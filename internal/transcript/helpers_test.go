package transcript

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const headerLine = `{"type":"session","version":3,"id":"s","timestamp":"2026-01-02T03:04:05.000Z","cwd":"/app"}`

func noon() time.Time { return time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC) }

// said is the line of a user message.
func said(id, parent, text string) string {
	return string(Entry{Type: TypeMessage, ID: id, ParentID: parent, Timestamp: noon(), Message: &Message{Role: RoleUser, Content: Text(text)}}.Line())
}

func lines(all ...string) string { return strings.Join(all, "\n") + "\n" }

// chain is a transcript of n messages, with ids from 1.
func chain(n int) string {
	all := []string{headerLine}
	for i := range n {
		all = append(all, said(fmt.Sprint(i+1), fmt.Sprint(i), "hello"))
	}
	return lines(all...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, file, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(file), 0o700))
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

func appendTo(t testing.TB, file, content string) {
	t.Helper()
	f, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(t, err)
	_, err = f.WriteString(content)
	must(t, err)
	must(t, f.Close())
}

// libraryWith returns a library that holds one file.
func libraryWith(t testing.TB, content string) (l *Library, file string) {
	t.Helper()
	l = NewLibrary(t.TempDir())
	return l, write(t, l.PathFor(Header{ID: "s", Cwd: "/app", Timestamp: noon()}), content)
}

func load(t testing.TB, l *Library, file string, pending ...string) *Log {
	t.Helper()
	var raw [][]byte
	for _, line := range pending {
		raw = append(raw, []byte(line))
	}
	log, err := l.Load(file, raw)
	must(t, err)
	return log
}

func parse(t testing.TB, content string) *Log {
	t.Helper()
	l, file := libraryWith(t, content)
	return load(t, l, file)
}

// shown is the text that a model would be sent.
func shown(log *Log) string {
	var texts []string
	for _, e := range Context(log.Path(log.Leaf())) {
		switch m := e.ForModel(); {
		case e.Type == TypeCompaction:
			texts = append(texts, e.Summary)
		case m != nil:
			texts = append(texts, m.Content.Text())
		}
	}
	return strings.Join(texts, " ")
}

func wantShown(t *testing.T, log *Log, want string) {
	t.Helper()
	if got := shown(log); got != want {
		t.Errorf("the model is shown %.200q, want %.200q", got, want)
	}
}
