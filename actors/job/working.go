package job

// Working returns the workspace of each job of a session's that has not ended.
func (v *Service) Working() (workspaces []string) {
	f := v.folder()
	for _, id := range f.ids(lockFile) {
		if !(turn{f}).kept(id) {
			continue
		}
		if r, err := f.get(id); err == nil && r.Owner != "" && !r.finished() {
			workspaces = append(workspaces, r.Dir)
		}
	}
	return workspaces
}
