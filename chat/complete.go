package chat

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"kalo/internal/command"
	"kalo/internal/fold"
	"kalo/internal/walk"
)

const (
	maxChoices = 50
	// The files offered after @ are as many as a walk finds within these.
	maxFiles = 50_000
	listTime = 2 * time.Second
	// listLife is how long they are trusted.
	listLife = 10 * time.Second
)

type choice struct{ text, help string }

// menu offers ways to finish the word at the cursor.
type menu struct {
	word    string
	choices []choice
	at      int
}

// files are the workspace's, as git would see them.
type files []string

func listFiles(ctx context.Context, workspace string) (found files) {
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	// Whatever ends the walk, what it has found is worth offering.
	_ = walk.Files(ctx, workspace, walk.Options{}, func(path string, _ fs.DirEntry) error {
		if found = append(found, path); len(found) == maxFiles {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// commandMenu offers a command's name, and then the fixed words of its usage.
func commandMenu(table command.Table, typed string) (m menu) {
	name, argument, named := strings.Cut(fold.String(typed), " ")
	m.word = typed[strings.LastIndexByte(typed, ' ')+1:]
	for _, c := range table.Commands {
		switch {
		case !named && "/"+c.Name == name: // /mode is not the start of /model
			m.choices = slices.Insert(m.choices, 0, choice{name, c.Help})
		case !named && strings.HasPrefix("/"+c.Name, name):
			m.choices = append(m.choices, choice{"/" + c.Name, c.Help})
		case named && argument != "" && "/"+c.Name == name && !strings.Contains(c.Usage, " "):
			for word := range strings.SplitSeq(strings.Trim(c.Usage, "[]"), "|") {
				if word != strings.ToUpper(word) && strings.HasPrefix(fold.String(word), argument) {
					m.choices = append(m.choices, choice{text: word})
				}
			}
		}
	}
	return m
}

// mention returns the @word that text ends in, if any. Chinese needs no space before one.
func mention(text string) string {
	at := strings.LastIndexAny(text, "@＠")
	if at < 0 || strings.ContainsFunc(text[at:], unicode.IsSpace) || at > 0 && text[at-1] > ' ' && text[at-1] <= unicode.MaxASCII {
		return ""
	}
	return text[at:]
}

// fileMenu puts first the files whose names begin with the word, then those that only hold its letters.
func fileMenu(all files, word string) menu {
	type ranked struct {
		path string
		rank int
	}
	wanted := fold.String(word)[1:]
	var matches []ranked
	for _, file := range all {
		lower := fold.String(file)
		tests := []bool{strings.HasPrefix(path.Base(lower), wanted), strings.Contains(lower, wanted), holdsInOrder(lower, wanted)}
		if rank := slices.Index(tests, true); rank >= 0 {
			matches = append(matches, ranked{file, rank})
		}
	}
	slices.SortStableFunc(matches, func(a, b ranked) int { return cmp.Or(a.rank-b.rank, len(a.path)-len(b.path)) })
	m := menu{word: word}
	for _, match := range matches[:min(len(matches), maxChoices)] {
		if strings.ContainsFunc(match.path, unicode.IsSpace) {
			match.path = `"` + match.path + `"`
		}
		m.choices = append(m.choices, choice{text: "@" + match.path})
	}
	return m
}

func holdsInOrder(text, letters string) (found bool) {
	for _, letter := range letters {
		if _, text, found = strings.Cut(text, string(letter)); !found {
			return false
		}
	}
	return true
}
