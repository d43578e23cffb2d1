//go:build !linux && !darwin

package skills

import "io/fs"

func changedAt(fs.FileInfo) int64 { return 0 }
