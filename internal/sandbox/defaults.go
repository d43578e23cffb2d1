//go:build linux || darwin

package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// credentials are of use only with the network, so without it they are hidden.
func credentials() []string {
	return inHome(".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".netrc", ".git-credentials",
		".npmrc", ".pypirc", ".cargo/credentials.toml", ".config/gcloud", ".config/gh", ".password-store")
}

// packageStores are where approved downloads go. Programs outside the sandbox
// build from them too, so they stay read-only for every other command.
func packageStores() []string {
	return inHome("go/pkg", ".cargo/registry", ".cargo/git", ".m2/repository")
}

func inHome(names ...string) []string {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	for i, name := range names {
		names[i] = filepath.Join(home, name)
	}
	return existing(names...)
}

// useTemp makes the user's temp writable, and points temporary files and build
// caches at a private folder in it. The user's own caches hold code that runs
// outside the sandbox, so a child must not write to them.
func (p *Policy) useTemp() {
	p.Writable = append(p.Writable, os.TempDir())
	dir := filepath.Join(os.TempDir(), "kalo-"+strconv.Itoa(os.Getuid()))
	_ = os.Mkdir(dir, 0o700) // it is usually there already
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return
	}
	for name, sub := range map[string]string{
		"TMPDIR":              "",
		"GOCACHE":             "go-build",
		"GOLANGCI_LINT_CACHE": "golangci-lint",
		"npm_config_cache":    "npm",
		"YARN_CACHE_FOLDER":   "yarn",
		"PIP_CACHE_DIR":       "pip",
		"UV_CACHE_DIR":        "uv",
		"CCACHE_DIR":          "ccache",
	} {
		_ = os.Setenv(name, filepath.Join(dir, sub)) // the names are valid
	}
}
