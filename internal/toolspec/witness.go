package toolspec

// Witness runs the work of a call, so as to see what that changes. Paths are the
// files that the call has declared, if any. It returns the work's error, or its
// reason for not starting it.
type Witness func(call Call, paths []string, work func() error) error

// Run just does the work if there is no witness.
func (w Witness) Run(call Call, paths []string, work func() error) error {
	if w == nil {
		return work()
	}
	return w(call, paths, work)
}
