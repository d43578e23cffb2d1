package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"kalo/internal/jsonfile"
	"kalo/internal/stamp"
)

// misnamed returns a sentence for each missing file that is there under a near name, or in the wrong folder.
func (s *Source) misnamed() (problems []string) {
	for _, want := range []string{
		s.config.path, s.options.path, s.models.path, s.auth.path, s.mcp.path, s.switches.path, s.channels.path,
		s.home.Join("agent", "schedules.json"),
	} {
		if _, err := os.Lstat(want); err == nil {
			continue
		}
		for _, path := range slices.Concat(filesIn(string(s.home)), filesIn(s.home.Join("agent"))) {
			if strings.EqualFold(jsonfile.Meant(filepath.Base(path)), filepath.Base(want)) {
				problems = append(problems, fmt.Sprintf("%s is not read; rename it to %s", path, want))
			}
		}
	}
	return problems
}

func filesIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // there may be none
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// copyFinder finds the copies that editors and people leave of secret files.
// Every tool call asks, so the folder is listed again only when it has changed.
type copyFinder struct {
	dir string
	// named is for a folder in which people name files, where secrets-weekly.json is no copy.
	named bool

	mu      sync.Mutex
	seen    fs.FileInfo
	settled bool
	copies  []string
}

func (f *copyFinder) find(secrets []string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if info, _ := os.Stat(f.dir); !f.settled || !stamp.Same(f.seen, info) {
		f.seen, f.settled = info, info == nil || stamp.Settled(info)
		f.copies = slices.DeleteFunc(filesIn(f.dir), func(path string) bool {
			return slices.Contains(secrets, path) || !slices.ContainsFunc(secrets, func(secret string) bool { return f.isCopy(path, secret) })
		})
	}
	return f.copies
}

// isCopy knows auth.json~, .auth.json.swp, #auth.json#, "auth - Copy.json", auth.bak and the like.
func (f *copyFinder) isCopy(path, secret string) bool {
	name, ext := strings.TrimLeft(strings.ToLower(jsonfile.Meant(filepath.Base(path))), ".#"), filepath.Ext(secret)
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(filepath.Base(secret), ext))
	longerWord := rest != "" && 'a' <= rest[0] && rest[0] <= 'z'
	if !ok || longerWord || !strings.Contains(rest, ext) && !slices.Contains([]string{".bak", ".old", ".orig"}, rest) {
		return false
	}
	return !f.named || filepath.Dir(secret) == f.dir && strings.IndexAny(rest, ". ") == 0
}
