// Package attach stores the files that come with a message, and turns them
// into content that a model can read.
package attach

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"kalo/internal/atomicfile"
	"kalo/internal/clip"
	"kalo/internal/fault"
)

// The limits on attachments.
const (
	MaxFileBytes  = 64 << 20 // one saved file
	MaxImageBytes = 10 << 20 // one image shown to a model
	MaxFiles      = 50       // in one message

	maxNameBytes = 200
)

// Save stores data durably in a new folder under dir, keeping as much of the
// name as is safe on every system, and returns the file's path.
func Save(dir, name string, data []byte) (path string, err error) {
	name = safeName(name)
	if len(data) > MaxFileBytes {
		return "", fault.TooLarge.Errorf("%s is over the %d MB limit for an attachment; put it in the workspace and give its path instead", name, MaxFileBytes>>20)
	}
	path = filepath.Join(dir, time.Now().Format("20060102-150405-")+rand.Text()[:8], name)
	if err := atomicfile.Write(path, data, 0o600); err != nil {
		return "", err
	}
	return path, atomicfile.SyncDir(dir)
}

func safeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) || strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, baseName(name))
	name = strings.TrimRight(strings.TrimSpace(name), ". ")
	if len(name) > maxNameBytes {
		ext := clip.Head(filepath.Ext(name), 20)
		name = strings.TrimRight(clip.Head(name, maxNameBytes-len(ext))+ext, ". ")
	}
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	switch strings.TrimRight(stem, "0123456789") {
	case "CON", "PRN", "AUX", "NUL", "COM", "LPT": // devices on Windows
		return "_" + name
	}
	if name == "" {
		return "attachment"
	}
	return name
}

// baseName returns the last element of a path from any system.
func baseName(path string) string {
	return path[strings.LastIndexAny(path, `/\`)+1:]
}
