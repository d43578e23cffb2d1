package files

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"kalo/internal/fspath"
)

// guard keeps Kalo's secrets and the user's credentials from one call.
type guard struct {
	secrets     []string      // resolved
	existing    []fs.FileInfo // those of them that exist
	secretFiles func() []fs.FileInfo
	unconfined  bool
}

func newGuard(secrets []string, unconfined bool) *guard {
	g := &guard{unconfined: unconfined}
	var inside []string            // the secrets that are folders
	folders := map[string]string{} // secrets share a few, and each costs a call for every level
	for _, secret := range secrets {
		folder, name := filepath.Split(secret)
		if folders[folder] == "" {
			folders[folder] = resolve(filepath.Clean(folder))
		}
		secret = filepath.Join(folders[folder], name)
		info, err := os.Lstat(secret)
		if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction is irregular
			secret = resolve(secret)
			info, err = os.Stat(secret)
		}
		g.secrets = append(g.secrets, secret)
		if err != nil {
			continue
		}
		if g.existing = append(g.existing, info); info.IsDir() {
			inside = append(inside, secret)
		}
	}
	g.secretFiles = sync.OnceValue(func() []fs.FileInfo {
		irregular := func(info fs.FileInfo) bool { return !info.Mode().IsRegular() }
		return append(slices.DeleteFunc(slices.Clone(g.existing), irregular), filesIn(inside)...)
	})
	return g
}

func (g *guard) admit(p *place) error {
	if info, err := os.Stat(p.real); anyCovers(g.secrets, g.existing, p.real) || err == nil && g.isSecretFile(info) {
		return errSecret(p.name)
	}
	if !g.unconfined && (isCredential(p.asked) || isCredential(p.real)) {
		return fmt.Errorf("%s may hold credentials, so the file tools leave it alone; ask the user to look at it or change it", p.name)
	}
	return nil
}

// withholds is admit for the files of a walk, whose paths hold no links.
func (g *guard) withholds(path string) bool {
	return !g.unconfined && isCredential(path) || slices.ContainsFunc(g.secrets, func(secret string) bool { return fspath.Covers(secret, path) })
}

// isSecretFile knows a secret by what it is, so no hard link disguises it.
func (g *guard) isSecretFile(info fs.FileInfo) bool {
	return slices.ContainsFunc(g.secretFiles(), func(secret fs.FileInfo) bool { return os.SameFile(secret, info) })
}

func errSecret(name string) error {
	return fmt.Errorf("%s holds Kalo's own secrets, which no tool may touch; go on without it", name)
}

// filesIn goes no deeper than keys and tokens lie, as a month of screen captures would slow every call.
func filesIn(folders []string) (files []fs.FileInfo) {
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // a secret need not exist
		for _, entry := range entries {
			if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && info.Mode().IsRegular() {
				files = append(files, info)
			}
		}
	}
	return files
}

// folded spells a path as the laxest file system would compare it.
func folded(path string) string {
	return strings.TrimRight(strings.ToLower(filepath.ToSlash(path)), ". ")
}

// isCredential reports whether a path is one where people keep keys and passwords.
func isCredential(path string) bool {
	path = folded(path)
	for part := range strings.SplitSeq(path, "/") {
		if part == ".ssh" || part == ".aws" || part == ".gnupg" {
			return true
		}
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	switch name {
	case ".env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk",
		"credentials.json", "secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml":
		return true
	}
	switch filepath.Ext(name) {
	case ".example", ".sample", ".template", ".dist":
		return false
	case ".key", ".p12", ".pfx", ".ppk":
		return true
	case ".pem":
		return strings.Contains(name, "key") || strings.Contains(name, "priv")
	}
	return strings.HasPrefix(name, ".env.") ||
		strings.HasSuffix(path, "/.docker/config.json") || strings.HasSuffix(path, "/.kube/config")
}

// gitRuns reports whether a file can make git run a program later: a hook, a
// configuration, or a pointer to another repository's hooks and configuration.
func gitRuns(path string) bool {
	path = folded(path)
	_, inside, found := strings.Cut(path, "/.git/")
	name := filepath.Base(path)
	if !found {
		return name == ".git" || name == ".gitconfig"
	}
	return strings.Contains("/"+inside, "/hooks/") || name == "config" || name == "config.worktree" || name == "commondir"
}
