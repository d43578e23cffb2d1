package files

import (
	"io/fs"
	"os"
)

// A FileInfo has no link count on Windows.
func mayHaveOtherNames(fs.FileInfo) bool { return true }

// A new file takes its access rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}
