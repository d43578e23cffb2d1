package find

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"kalo/internal/command"
	"kalo/internal/fault"
	"kalo/internal/fold"
)

const (
	searchTime   = 3 * time.Second
	maxSendBytes = 30 << 20
)

const help = "Finds files by name, in your home folder and the workspace.\n\n" +
	"- `/find tax 2026`: every word is in the name; quotes keep words together\n" +
	"- `/find IMG_*.jpg`: a pattern for the whole name\n" +
	"- `ext:pdf,docx`: of these kinds\n" +
	"- `in:downloads`: in desktop, documents, downloads, pictures, music, videos, or any folder\n" +
	"- `date:today`: changed today, yesterday, this week, this month, in the last 48h or 7d, or in 2026-03\n\n" +
	"Then `/send 2` delivers the second."

// Finder holds what /find and /send need.
type Finder struct {
	// Places returns the folders that a session searches besides the user's home, its workspace first.
	Places func(session string) []string
	// Guard returns the test, good for one command, of files that are never listed or sent.
	Guard func() (withheld func(path string) bool)
	// ListFile keeps the latest lists across a restart.
	ListFile string
	// Now returns the time in the user's zone.
	Now func() time.Time

	mu sync.Mutex
}

// Commands returns /find and /send.
func (f *Finder) Commands() []command.Command {
	return []command.Command{
		{
			Name: "find", Usage: "WORDS [ext:pdf] [in:FOLDER] [date:today]", Help: "Find your files by name",
			Immediate: true, Conversation: command.Optional, Run: f.find,
		},
		{
			Name: "send", Usage: "NUMBER|cancel", Help: "Get a file from the last /find",
			Immediate: true, Conversation: command.Optional, Run: f.send,
		},
	}
}

// ownerOf includes the session, so that /new leaves the list behind.
func ownerOf(in command.Invocation) string { return in.Origin + in.Session }

func (f *Finder) find(ctx context.Context, in command.Invocation) (reply command.Reply, err error) {
	if in.Args == "" || strings.EqualFold(in.Args, "help") || in.Args == "帮助" {
		return command.Reply{Text: help}, nil
	}
	now := f.Now()
	query, err := Parse(in.Args, now)
	if err != nil {
		return reply, err
	}
	roots, err := rootsOf(query.Folders, f.Places(in.Session))
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	result := Search(ctx, query, roots, f.Guard())
	var paths []string
	for _, hit := range result.Hits {
		paths = append(paths, hit.Path)
	}
	return command.Reply{Text: describe(result, now.Location())}, f.keep(ownerOf(in), paths)
}

func describe(result Result, zone *time.Location) string {
	var text strings.Builder
	for i, hit := range result.Hits {
		fmt.Fprintf(&text, "%d. %s, %s, %s, in %s\n", i+1, command.Code(filepath.Base(hit.Path)), size(hit.Size),
			hit.Modified.In(zone).Format("2006-01-02 15:04"), command.Code(filepath.Dir(hit.Path)))
	}
	if len(result.Hits) == 0 {
		text.WriteString("No file matches; `/find help` shows how to search.")
	} else {
		text.WriteString("\n`/send NUMBER` delivers one.")
	}
	if result.More {
		text.WriteString(" More files match; add a word or a filter.")
	}
	if result.Partial {
		text.WriteString(" There was no time for the deepest folders; name one with `in:`.")
	}
	return text.String()
}

func size(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KB", (bytes+1023)>>10)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20))
}

func (f *Finder) send(_ context.Context, in command.Invocation) (reply command.Reply, err error) {
	args := fold.String(in.Args)
	if args == "cancel" || args == "取消" {
		return command.Reply{Text: "The list is forgotten."}, f.keep(ownerOf(in), nil)
	}
	paths := f.liveLists()[ownerOf(in)].Paths
	if len(paths) == 0 {
		return reply, fault.NotFound.Errorf("there is no list to pick from, or it has expired, which takes an hour; use /find first")
	}
	n, err := strconv.Atoi(strings.TrimFunc(args, func(r rune) bool { return r == '#' || r == '.' || unicode.IsSpace(r) }))
	if err != nil || n < 1 || n > len(paths) {
		return reply, fault.Invalid.Errorf("give a number from 1 to %d, as in /send 1", len(paths))
	}
	path := paths[n-1]
	switch info, err := os.Lstat(path); {
	case err != nil || !info.Mode().IsRegular() || f.Guard()(path):
		return reply, fault.NotFound.Errorf("%s has been moved or replaced; use /find again", path)
	case info.Size() > maxSendBytes && in.Interface != "terminal": // which takes only the path
		return reply, fault.TooLarge.Errorf("%s has %s, and the limit for sending is %d MB", path, size(info.Size()), maxSendBytes>>20)
	}
	return command.Reply{Text: command.Code(path), Files: []string{path}}, nil
}
