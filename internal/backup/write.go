package backup

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"kalo/config"
	"kalo/internal/atomicfile"
	"kalo/internal/fault"
	"kalo/internal/fspath"
	"kalo/internal/linefile"
)

// Options say what goes into an archive.
type Options struct {
	Source  *config.Source
	Version string
	Secrets bool
	// Pending holds, by file, the lines that a stopped server had committed and may not have appended.
	Pending map[string][][]byte
}

// Save writes an archive to a file, which appears only once it is whole.
// It replaces an earlier archive, or an empty file such as mktemp makes, and nothing else.
func Save(ctx context.Context, file string, o Options) (Manifest, error) {
	if info, err := os.Lstat(file); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		earlier, _, err := open(file)
		if err != nil {
			return Manifest{}, fault.Conflict.Errorf("%s exists and is not a Kalo backup; choose another name", file)
		}
		_ = earlier.Close() // it was only read
	}
	temp, err := os.CreateTemp(filepath.Dir(file), ".kalo-*.tmp")
	if err != nil {
		return Manifest{}, fmt.Errorf("cannot write %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(temp.Name()) }() // gone already, if all went well
	m, err := Write(ctx, temp, o)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return m, fmt.Errorf("no backup was made: %w", err)
	}
	if err := os.Rename(temp.Name(), file); err != nil {
		return m, err
	}
	return m, atomicfile.SyncDir(filepath.Dir(file))
}

// Write streams an archive. The home may be in use meanwhile.
func Write(ctx context.Context, to io.Writer, o Options) (Manifest, error) {
	w := &writer{
		zip: zip.NewWriter(to), home: o.Source.Home(), seen: map[string]bool{},
		Manifest: Manifest{
			Format: format, Version: o.Version, Created: time.Now(), Home: string(o.Source.Home()), Secrets: o.Secrets,
			Never: never(), Withheld: []Omission{}, Skipped: []Omission{},
		},
	}
	if !o.Secrets {
		w.censor = newCensor(o.Source)
	}
	for _, file := range slices.Sorted(maps.Keys(o.Pending)) {
		if err := w.addCompleted(file, o.Pending[file]); err != nil {
			return w.Manifest, err
		}
	}
	// The second walk finds a file that was moved, during the first, to a folder already listed.
	for range 2 {
		if err := w.addFolder(ctx, "."); err != nil {
			return w.Manifest, err
		}
	}
	text, _ := json.MarshalIndent(w.Manifest, "", "  ") // plain fields
	entry, err := w.zip.CreateHeader(&zip.FileHeader{Name: manifestName, Method: zip.Deflate, Modified: w.Created})
	if err == nil {
		_, err = entry.Write(text)
	}
	if err != nil {
		return w.Manifest, err
	}
	return w.Manifest, w.zip.Close()
}

type writer struct {
	Manifest
	zip    *zip.Writer
	home   config.Home
	censor *censor // nil when secrets are wanted
	seen   map[string]bool
}

func (w *writer) addFolder(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(w.home.Join(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if w.seen[name] || transient(name) {
			continue
		}
		if err := w.add(ctx, name, w.typeOf(name, entry)); err != nil {
			return err
		}
	}
	return nil
}

// typeOf follows a link in the two folders where only the user can have put
// one, as to notes that are kept elsewhere.
func (w *writer) typeOf(name string, entry fs.DirEntry) fs.FileMode {
	if dir := path.Dir(name); entry.Type()&fs.ModeSymlink == 0 || dir != "." && dir != "agent" {
		return entry.Type()
	}
	home, homeErr := filepath.EvalSymlinks(string(w.home))
	target, targetErr := filepath.EvalSymlinks(w.home.Join(name))
	info, err := os.Stat(target)
	// One that leads into the home, or around it, would show secrets under other names.
	if errors.Join(homeErr, targetErr, err) != nil || fspath.Covers(home, target) || fspath.Covers(target, home) {
		return entry.Type()
	}
	return info.Mode().Type()
}

func (w *writer) add(ctx context.Context, name string, kind fs.FileMode) error {
	treatment := w.censor.treat(name)
	if kind.IsDir() && treatment != withhold {
		return w.addFolder(ctx, name)
	}
	w.seen[name] = true
	switch {
	case treatment == withhold:
		w.Withheld = append(w.Withheld, Omission{name, describe(name, w.home.Join(name))})
	case kind&fs.ModeSymlink != 0:
		target, _ := os.Readlink(w.home.Join(name)) // only to be shown
		w.skip(name, "a link to "+target)
	case !kind.IsRegular() || !fs.ValidPath(name):
		w.skip(name, "not a plain file with a UTF-8 name")
	case treatment == scrub:
		return w.addScrubbed(name)
	default:
		return w.addFile(name, w.home.Join(name))
	}
	return nil
}

func (w *writer) skip(name, what string) {
	if len(w.Skipped) < maxSkipped {
		w.Skipped = append(w.Skipped, Omission{name, what})
	}
}

func (w *writer) addFile(name, from string) error {
	file, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // deleted since it was listed
	}
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := settled(file)
	if err != nil {
		return err
	}
	if isArchive(file, info.Size()) {
		w.skip(name, "an earlier backup") // it may hold secrets, and would double each time
		return nil
	}
	return w.put(name, info, io.LimitReader(file, info.Size()))
}

// settled describes an open file at a moment when no line is half appended to it.
func settled(file *os.File) (fs.FileInfo, error) {
	const tries, pause = 50, 20 * time.Millisecond
	info, err := file.Stat()
	if filepath.Ext(file.Name()) != ".jsonl" {
		return info, err
	}
	for try := 0; err == nil && try < tries && time.Since(info.ModTime()) < tries*pause; try++ {
		var last [1]byte
		if n, _ := file.ReadAt(last[:], info.Size()-1); n == 0 || last[0] == '\n' {
			break
		}
		time.Sleep(pause)
		info, err = file.Stat()
	}
	return info, err
}

func (w *writer) addScrubbed(name string) error {
	info, err := os.Stat(w.home.Join(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	text, emptied, ok := w.censor.clean(w.home.Join(name))
	switch {
	case !ok:
		w.Withheld = append(w.Withheld, Omission{name, "the whole file, which is broken and could not be searched for keys"})
		return nil
	case len(emptied) > 0 && !matches(jobRecords, name): // nobody enters a past job's variables again
		w.Withheld = append(w.Withheld, Omission{name, list(emptied)})
	}
	return w.put(name, info, bytes.NewReader(text))
}

// addCompleted adds a file as it will be once the server has appended the lines.
func (w *writer) addCompleted(file string, lines [][]byte) error {
	name, err := file, error(nil)
	if filepath.IsAbs(file) {
		name, err = filepath.Rel(string(w.home), file)
	}
	if err != nil || !filepath.IsLocal(name) {
		return nil // a file outside the home is not backed up
	}
	scratch, err := os.MkdirTemp("", "kalo-backup-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // nothing reads what is left
	text, err := os.ReadFile(w.home.Join(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	completed := filepath.Join(scratch, "lines")
	if err := errors.Join(os.WriteFile(completed, text, 0o600), linefile.AppendMissing(completed, lines)); err != nil {
		return err
	}
	name = filepath.ToSlash(name)
	w.seen[name] = true
	return w.addFile(name, completed)
}

func (w *writer) put(name string, info fs.FileInfo, content io.Reader) error {
	if w.Files++; w.Files > maxFiles {
		return fault.TooLarge.Errorf("the home has over %d files; move large projects out of it", maxFiles)
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode().Perm())
	entry, err := w.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	n, err := io.Copy(entry, content)
	w.Bytes += n
	return err
}

// isArchive goes by content, since a backup may have any name.
func isArchive(file io.ReaderAt, size int64) bool {
	var magic [2]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil || string(magic[:]) != "PK" {
		return false
	}
	archive, err := zip.NewReader(file, size)
	return err == nil && slices.ContainsFunc(unwrap(archive.File), isManifest)
}

func isManifest(f *zip.File) bool { return f.Name == manifestName }
