//go:build !linux

package trash

// watcher never knows what changed, so that every refresh scans.
type watcher struct{}

func (*watcher) renew(string) *watcher          { return nil }
func (*watcher) watch(string)                   {}
func (*watcher) drain() (map[string]bool, bool) { return nil, false }
func (*watcher) close()                         {}
