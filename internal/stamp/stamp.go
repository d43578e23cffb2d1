// Package stamp tells whether a file has changed, without reading it.
package stamp

import (
	"io/fs"
	"os"
	"time"
)

// tick is the coarsest step of a file system's clock, which is FAT's.
const tick = 2 * time.Second

// Same reports whether two looks at a path found one version of one file. Nil
// stands for a file that is missing.
func Same(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode() && os.SameFile(a, b)
}

// Settled reports whether the next change to a file will show in its time. Two
// changes within one tick of the clock can look like one.
func Settled(info fs.FileInfo) bool { return time.Since(info.ModTime()).Abs() > tick }
