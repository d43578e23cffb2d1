package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"kalo/config"
	"kalo/internal/atomicfile"
	"kalo/internal/fault"
	"kalo/internal/instance"
	"kalo/internal/jsonfile"
)

const (
	// spareBytes stay free after a restore, for the server to start in.
	spareBytes = 64 << 20
	// writers overlap the syncs, which are most of the time that small files take.
	writers = 16
)

// Restored is what a restore did.
type Restored struct {
	Manifest
	// Held has a sentence for each sort of work that was kept from starting again.
	Held []string `json:"held"`
}

// Restore unpacks an archive into an empty home, on a disk with so many bytes free.
func Restore(ctx context.Context, file string, home config.Home, free uint64) (Restored, error) {
	archive, m, err := open(file)
	if err != nil {
		return Restored{}, err
	}
	defer archive.Close()
	files := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool { return isManifest(f) || f.Mode().IsDir() })
	if err := inspect(files, free); err != nil {
		return Restored{}, fmt.Errorf("%s was not restored: %w", file, err)
	}
	if err := checkEmpty(home); err != nil {
		return Restored{}, err
	}
	lock, err := instance.Lock(home.Run())
	if err != nil {
		return Restored{}, err
	}
	defer lock.Release()

	stage := config.Home(home.Join(staging))
	defer func() { _ = os.RemoveAll(string(stage)) }() // the next restore tries again
	r := Restored{Manifest: m}
	if err = unpack(ctx, files, string(stage)); err == nil {
		r.Held, err = disarm(stage, time.Now())
	}
	if err == nil {
		err = errors.Join(relocate(stage, m.Home, string(home)), writeNote(stage, r))
	}
	if err != nil {
		return r, fmt.Errorf("%s was not restored: %w", file, err)
	}
	return r, moveIn(stage, home)
}

// open reads an archive's list of files, and its manifest.
func open(file string) (archive *zip.ReadCloser, m Manifest, err error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return nil, m, fault.Invalid.Errorf("%s is a folder; name the zip file or, if a browser unpacked it, compress the folder again", file)
	} else if err != nil || !info.Mode().IsRegular() {
		return nil, m, fault.NotFound.Errorf("there is no file %s", file)
	}
	archive, err = zip.OpenReader(file)
	if errors.Is(err, fs.ErrPermission) {
		return nil, m, err
	}
	if archive == nil {
		return nil, m, fault.Invalid.Errorf("%s is not a Kalo backup, or was cut short", file)
	}
	archive.File = unwrap(archive.File)
	switch m, err = readManifest(archive.File); {
	case err != nil || m.Format < 1:
		err = fault.Invalid.Errorf("%s is not a Kalo backup: it has no readable %s", file, manifestName)
	case m.Format > format:
		err = fault.Invalid.Errorf("%s was made by a newer Kalo (%.40q); restore it with that", file, m.Version)
	default:
		return archive, m, nil
	}
	return nil, m, errors.Join(err, archive.Close())
}

// unwrap undoes what Finder and Explorer add when an unpacked backup is
// compressed again: a folder around it, files of their own, and backslashes.
func unwrap(files []*zip.File) []*zip.File {
	const madeOnWindows = 0 // the high byte of CreatorVersion
	for _, f := range files {
		if f.CreatorVersion>>8 == madeOnWindows {
			f.Name = strings.ReplaceAll(f.Name, `\`, "/")
		}
	}
	files = slices.DeleteFunc(files, func(f *zip.File) bool { return strings.HasPrefix(f.Name, "__MACOSX/") })
	i := slices.IndexFunc(files, func(f *zip.File) bool { return matches("*/"+manifestName, f.Name) })
	if i < 0 || slices.ContainsFunc(files, isManifest) {
		return files
	}
	folder := path.Dir(files[i].Name) + "/"
	if slices.ContainsFunc(files, func(f *zip.File) bool { return !strings.HasPrefix(f.Name, folder) }) {
		return files // it holds more than a backup
	}
	for _, f := range files {
		f.Name = strings.TrimPrefix(f.Name, folder)
	}
	return slices.DeleteFunc(files, func(f *zip.File) bool { return f.Name == "" })
}

func readManifest(files []*zip.File) (m Manifest, err error) {
	i := slices.IndexFunc(files, isManifest)
	if i < 0 {
		return m, fs.ErrNotExist
	}
	text, err := files[i].Open()
	if err != nil {
		return m, err
	}
	defer text.Close()
	err = json.NewDecoder(io.LimitReader(text, jsonfile.MaxSize)).Decode(&m)
	return m, err
}

// inspect refuses, before anything is written, what Kalo would not have put in an archive.
// It can trust the sizes, as package zip reads no further than they say.
func inspect(files []*zip.File, free uint64) error {
	if len(files) > maxFiles {
		return fault.TooLarge.Errorf("it has over %d files", maxFiles)
	}
	room := free - min(free, spareBytes)
	for _, f := range files {
		switch _, err := filepath.Localize(f.Name); {
		case err != nil || f.Name == ".":
			return fault.Invalid.Errorf("%.200q cannot name a file in a home on this system", f.Name)
		case !f.Mode().IsRegular() || transient(f.Name):
			return fault.Invalid.Errorf("it holds %.200q, which no backup does", f.Name)
		case f.UncompressedSize64 > room:
			return fault.DiskFull.Errorf("it needs more than the %s that are free; make room, or name another disk with --home", Size(int64(free)))
		}
		room -= f.UncompressedSize64
	}
	return nil
}

// checkEmpty overlooks empty folders, and what a look at the home leaves behind.
func checkEmpty(home config.Home) error {
	return fs.WalkDir(os.DirFS(string(home)), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case slices.Contains([]string{"run", "lost+found", staging}, name) && entry.IsDir():
			return fs.SkipDir
		case err != nil || entry.IsDir() || name == ".DS_Store":
			return err
		}
		return fault.Conflict.Errorf("%s is not empty (it has %s); move it away, or name an empty folder with --home", home, name)
	})
}

func unpack(ctx context.Context, files []*zip.File, dir string) error {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	folders := map[string]bool{}
	for _, f := range files {
		if running.Err() != nil {
			break
		}
		if folder := path.Dir(f.Name); !folders[folder] {
			if folders[folder], err = true, root.MkdirAll(folder, 0o700); err != nil {
				break
			}
		}
		group.Go(func() error {
			if err := extract(root, f); err != nil {
				return fmt.Errorf("%.200q: %w", f.Name, err)
			}
			return nil
		})
	}
	if err := errors.Join(err, group.Wait(), ctx.Err()); err != nil {
		return err
	}
	for folder := range folders {
		err = errors.Join(err, atomicfile.SyncDir(filepath.Join(dir, folder)))
	}
	return err
}

func extract(root *os.Root, f *zip.File) error {
	content, err := f.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := root.OpenFile(f.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.Mode().Perm()&0o755|0o400)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return root.Chtimes(f.Name, f.Modified, f.Modified) // lists of sessions and notes go by it
}

func moveIn(stage, home config.Home) error {
	entries, err := os.ReadDir(string(stage))
	for _, entry := range entries {
		if err == nil {
			err = removeEmpty(home.Join(entry.Name()))
		}
		if err == nil {
			err = os.Rename(stage.Join(entry.Name()), home.Join(entry.Name()))
		}
	}
	return errors.Join(err, atomicfile.SyncDir(string(home)))
}

// removeEmpty clears a name of the empty folders that checkEmpty overlooked.
func removeEmpty(dir string) error {
	entries, _ := os.ReadDir(dir) // there is mostly none
	for _, entry := range entries {
		if entry.IsDir() {
			_ = removeEmpty(filepath.Join(dir, entry.Name())) // its parent's removal reports it
		}
	}
	if err := os.Remove(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
