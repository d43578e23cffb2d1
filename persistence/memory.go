package persistence

import "github.com/cockroachdb/pebble/v2/vfs"

// Memory stands in for a disk, for a command that runs without a server and
// for tests.
type Memory struct{ fs vfs.FS }

// NewScratch returns an empty Memory for work that ends with its process. It has no AfterPowerCut.
func NewScratch() *Memory { return &Memory{vfs.NewMem()} }

// NewMemory returns an empty Memory for tests. Each sync copies a whole file, for AfterPowerCut.
func NewMemory() *Memory { return &Memory{vfs.NewCrashableMem()} }

// AfterPowerCut returns a copy that holds only what has been synced.
func (m *Memory) AfterPowerCut() *Memory {
	return &Memory{m.fs.(*vfs.MemFS).CrashClone(vfs.CrashCloneCfg{})}
}
