package persistence

import "github.com/cockroachdb/pebble/v2/vfs"

// Memory stands in for a disk, for a command that runs without a server and
// for tests.
type Memory struct{ fs vfs.FS }

// NewMemory returns an empty Memory.
func NewMemory() *Memory { return &Memory{vfs.NewCrashableMem()} }

// AfterPowerCut returns a copy that holds only what has been synced.
func (m *Memory) AfterPowerCut() *Memory {
	return &Memory{m.fs.(*vfs.MemFS).CrashClone(vfs.CrashCloneCfg{})}
}
