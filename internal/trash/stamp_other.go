//go:build !linux && !darwin

package trash

import "io/fs"

const openFlags = 0

func stampOf(info fs.FileInfo) stamp {
	return stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

func born(string) (int64, bool) { return 0, false }
