//go:build unix && !linux

package sandbox

import "os"

func executable() (string, error) { return os.Executable() }

func stageNamed(name string) stage {
	if name == launcherName {
		return launch
	}
	return nil
}

// killOrphans has nothing to go on here: orphans are handed to init, so a
// process that left the group cannot be found.
func killOrphans(<-chan struct{}) {}
