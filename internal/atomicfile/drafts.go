package atomicfile

import "path"

const draftPattern = ".kalo-*.tmp"

// IsDraft reports whether a file's name is one that Kalo writes under before it renames.
func IsDraft(name string) bool {
	is, _ := path.Match(draftPattern, name) // the pattern is valid
	return is
}
