package feed

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
	"kalo/internal/jsonfile"
	"kalo/internal/stamp"
)

const maxFeeds = 10_000

//go:embed defaults
var defaults embed.FS

// specFile is one version of a file in feeds/.
type specFile struct {
	name    string
	info    fs.FileInfo
	version string // a digest of its text
	spec    *spec  // usable only if err is nil
	err     error
}

func (s *Service) specNames() (names []string, err error) {
	entries, err := os.ReadDir(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if filepath.Ext(name) == ".json" && name != secretsFile && name[0] != '.' && !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// scan reads the files that have changed. It returns the usable ones, and notes the problems of the rest.
func (s *Service) scan() (sound []*specFile, changed bool) {
	names, err := s.specNames()
	var problems []string
	if err != nil {
		problems = append(problems, err.Error())
	}
	if len(names) > maxFeeds {
		problems = append(problems, fmt.Sprintf("%s has more than %d feeds; those from %s on are not read", s.path(), maxFeeds, names[maxFeeds]))
		names = names[:maxFeeds]
	}
	files, byID := make(map[string]*specFile, len(names)), map[string]*specFile{}
	for _, name := range names {
		file := s.readSpec(name)
		files[name], changed = file, changed || file != s.files[name]
		// Of two with one id, the one named after it is the original. Case is ignored, as some disks ignore it.
		if file.err == nil && (byID[strings.ToLower(file.spec.ID)] == nil || name == file.spec.ID+".json") {
			byID[strings.ToLower(file.spec.ID)] = file
		}
	}
	for _, name := range names {
		if file := files[name]; file.err != nil {
			problems = append(problems, fmt.Sprintf("%s: %v", s.path(name), file.err))
		} else if first := byID[strings.ToLower(file.spec.ID)]; first != file {
			problems = append(problems, fmt.Sprintf("%s: %s already has the id %q; give this one another", s.path(name), first.name, file.spec.ID))
		} else {
			sound = append(sound, file)
		}
	}
	changed = changed || len(files) != len(s.files)
	s.files, s.problems = files, problems
	return sound, changed
}

func (s *Service) readSpec(name string) *specFile {
	info, _ := os.Stat(s.path(name)) // reading says why not
	file := &specFile{name: name, info: info}
	if known := s.files[name]; known != nil && stamp.Same(known.info, info) && known.version != "" {
		return known
	}
	text, err := readPlain(s.path(name))
	if file.err = err; err == nil {
		file.version = digest(string(text))
		file.spec, file.err = parseSpec(text)
	}
	return file
}

// readPlain returns a spec's text without its comments, which saving puts back.
func readPlain(path string) ([]byte, error) {
	text, err := jsonfile.Read(path)
	return jsonfile.Plain(text), err
}

// seed writes the default feeds once in a home's life, and only if it has none of its own.
func (s *Service) seed() error {
	marker := s.home.Join("agent", "feeds-seeded")
	if _, err := os.Stat(marker); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if names, err := s.specNames(); err != nil {
		return err
	} else if len(names) == 0 {
		entries, _ := defaults.ReadDir("defaults") // they are built in
		for _, entry := range entries {
			text, _ := defaults.ReadFile("defaults/" + entry.Name())
			if err := atomicfile.Write(s.path(entry.Name()), text, 0o600); err != nil {
				return err
			}
		}
	}
	return atomicfile.Write(marker, []byte("While this file exists, Kalo does not write its default feeds again.\n"), 0o600)
}

// open returns a feed's file as it is now. It needs s.syncing.
func (s *Service) open(id string) (*specFile, []byte, error) {
	s.refresh()
	src := s.sources[id]
	if src == nil {
		if file := s.files[id+".json"]; file != nil && file.err != nil {
			return nil, nil, fault.Invalid.Errorf("%s: %w; mend or remove it by hand", s.path(file.name), file.err)
		}
		return nil, nil, fault.NotFound.Errorf("there is no feed with the id %q", id)
	}
	text, err := readPlain(s.path(src.file.name))
	return src.file, text, err
}

// save writes a spec. It replaces a file only if replaces accepts that file's version.
func (s *Service) save(text []byte, replaces func(version string) bool) (*spec, error) {
	sp, err := parseSpec(text)
	if err != nil {
		return nil, fault.Invalid.Errorf("nothing was saved: %w", err)
	}
	s.syncing.Lock()
	defer s.syncing.Unlock()
	name := sp.ID + ".json"
	switch file, old, err := s.open(sp.ID); {
	case errors.Is(err, fault.NotFound):
		if err := s.checkRoom(sp.ID); err != nil {
			return nil, err
		}
	case err != nil:
		return nil, fmt.Errorf("nothing was saved: %w", err)
	case !replaces(digest(string(old))):
		return nil, fault.Conflict.Errorf("nothing was saved: %s exists, or has changed since it was opened; open it again, or use another id", s.path(file.name))
	default:
		name, text = file.name, keepUnknown(old, text)
	}
	if err := jsonfile.Save(s.path(name), text); err != nil {
		return nil, err
	}
	delete(s.files, name) // its size and time may be as they were
	s.refresh()
	return sp, nil
}

func (s *Service) checkRoom(id string) error {
	if len(s.files) >= maxFeeds {
		return fault.TooLarge.Errorf("nothing was saved: there are already %d feeds", maxFeeds)
	}
	for name, file := range s.files {
		if strings.EqualFold(name, id+".json") || file.err == nil && strings.EqualFold(file.spec.ID, id) {
			return fault.Conflict.Errorf("nothing was saved: %s is in the way; use another id", s.path(name))
		}
	}
	return nil
}

// keepUnknown carries over the keys that another program, or a person, has added to a file.
func keepUnknown(old, text []byte) []byte {
	known := []string{"id", "name", "everysec", "surface", "enabled", "request", "format", "rows", "fields", "template", "trendfield"}
	for key, value := range gjson.ParseBytes(old).ForEach {
		if path := gjson.Escape(key.Str); !slices.Contains(known, strings.ToLower(key.Str)) && !gjson.GetBytes(text, path).Exists() {
			if longer, err := sjson.SetRawBytes(text, ":"+path, []byte(value.Raw)); err == nil {
				text = longer
			}
		}
	}
	return text
}

// remove deletes a feed, with its snapshot and its ledger. Its note is the user's, and stays.
func (s *Service) remove(id string) error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	file, _, err := s.open(id)
	if err == nil {
		err = os.Remove(s.path(file.name))
	}
	if err != nil {
		return err
	}
	s.refresh()
	s.saving.Lock()
	defer s.saving.Unlock()
	return cmp.Or(os.RemoveAll(s.snapshotPath(id)), os.RemoveAll(s.ledgerPath(id)))
}
