package notes

import (
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"kalo/internal/clip"
	"kalo/internal/fault"
	"kalo/internal/fold"
)

const (
	trashDir  = ".trash"
	typesDir  = "_types"
	indexFile = "INDEX.md"
	guideFile = "AGENTS.md"

	maxPathBytes = 1000
	maxNameBytes = 220 // leaves room, within the usual 255, for the trash's suffix
	maxSlugRunes = 50
)

// kind is what a file is to the library.
type kind int

const (
	otherFile kind = iota
	noteFile
	typeFile // describes a domain
	imageFile
)

func kindOf(name string) kind {
	dir, base := path.Split(name)
	switch {
	case isHidden(name):
		return otherFile
	case imageType(name) != "":
		return imageFile
	case !isMarkdown(name), base == indexFile, base == guideFile, base == "README.md":
		return otherFile
	case dir == typesDir+"/":
		return typeFile
	case holdsNotes(dir):
		return noteFile
	default:
		return otherFile
	}
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.Contains(name, "/.") }

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

func holdsNotes(dir string) bool {
	for part := range strings.SplitSeq(dir, "/") {
		if strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".") || strings.EqualFold(part, "attachments") {
			return false
		}
	}
	return true
}

func imageType(name string) string {
	switch ext := strings.ToLower(path.Ext(name)); ext {
	case ".png", ".gif", ".webp", ".avif", ".jpeg", ".bmp":
		return "image/" + ext[1:]
	case ".svg":
		return "image/svg+xml" // as a picture, it runs no script and loads nothing
	case ".jpg":
		return "image/jpeg"
	default:
		return ""
	}
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// CleanPath checks the path of a Markdown file as a person or a model wrote it.
func CleanPath(typed string) (string, error) {
	name := path.Clean(strings.ReplaceAll(typed, `\`, "/"))
	switch {
	case len(name) > maxPathBytes || len(path.Base(name)) > maxNameBytes:
		return "", fault.TooLarge.Errorf("a note's path has at most %d bytes, and its file name %d", maxPathBytes, maxNameBytes)
	case !filepath.IsLocal(filepath.FromSlash(name)) || isHidden(name) || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", fault.Invalid.Errorf("%q is not a path among the notes; use one such as inbox/idea.md, with no part that starts with a dot", typed)
	case !isMarkdown(name):
		return "", fault.Invalid.Errorf("%q is not a note; its name must end in .md", typed)
	}
	return name, nil
}

// NotePath is CleanPath for what must be listed and searched as a note.
func NotePath(typed string) (string, error) {
	name, err := CleanPath(typed)
	if err == nil && kindOf(name) != noteFile {
		return "", fault.Invalid.Errorf("%s would not count as a note; avoid the names INDEX, AGENTS and README, and folders called attachments or starting with _", name)
	}
	return name, err
}

// CleanDomain checks the name of a domain.
func CleanDomain(typed string) (string, error) {
	name := strings.TrimSpace(typed)
	if name == "" || len(name) > maxNameBytes-len(".md") || !holdsNotes(name) || strings.ContainsAny(name, `/\:*?"<>|`) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fault.Invalid.Errorf("%q cannot name a domain; use a short folder name that starts with neither . nor _", typed)
	}
	return name, nil
}

// slug makes a file name of a title, in any script.
func slug(title string) string {
	words := strings.FieldsFunc(fold.String(title), func(r rune) bool { return !isWordRune(r) })
	if len(words) == 0 {
		return "note"
	}
	name := strings.TrimRight(clip.Runes(strings.Join(words, "-"), maxSlugRunes), "-…")
	// Where case does not matter, these would be the library's own files.
	if name == "index" || name == "agents" || name == "readme" || !filepath.IsLocal(name) {
		name += "-note"
	}
	return name
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
