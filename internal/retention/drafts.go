package retention

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"time"

	"kalo/internal/atomicfile"
)

// SweepDrafts removes the drafts that killed processes have left under dir. It waits a
// minute and then looks once, since only a kill leaves one, and a start follows a kill.
// A draft that has been written to since the call is in use, and stays.
func SweepDrafts(ctx context.Context, dir string) {
	started := time.Now()
	select {
	case <-ctx.Done():
	case <-time.After(firstSweep):
		removeDrafts(ctx, dir, started)
	}
}

func removeDrafts(ctx context.Context, dir string, before time.Time) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // the other folders may be readable
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "venv", ".venv"}, entry.Name()):
			return fs.SkipDir // these are large, and other programs write them
		case entry.Type().IsRegular() && atomicfile.IsDraft(entry.Name()):
			if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
				_ = root.Remove(name)
			}
		}
		return ctx.Err()
	})
}
