// Package config reads the home's settings, providers and keys.
//
// Files are read on first use and again when they change. A broken file is
// reported by name and line, its last good content stays in force, and it is
// never overwritten.
package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"kalo/internal/fspath"
)

// Home is the absolute path of the folder that holds all of Kalo's files.
type Home string

// FindHome returns the home that flag names, else KALO_HOME, else ~/.kalo, and creates it.
func FindHome(flag string) (Home, error) {
	dir, err := absolute(cmp.Or(flag, os.Getenv("KALO_HOME"), "~/.kalo"), "")
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("cannot use Kalo's home folder (%w); name another with --home or KALO_HOME", err)
	}
	return Home(dir), nil
}

// Join returns a path inside the home.
func (h Home) Join(parts ...string) string {
	return filepath.Join(string(h), filepath.Join(parts...))
}

// Sessions returns the folder of transcripts.
func (h Home) Sessions() string { return h.Join("agent", "sessions") }

// State returns the folder of work in flight.
func (h Home) State() string { return h.Join("state") }

// DamagedState returns the folder in which stores that could not be read are set aside.
func (h Home) DamagedState() string { return h.Join("state.damaged") }

// Run returns the folder of the server's lock, address and token.
func (h Home) Run() string { return h.Join("run") }

// Workspace returns the default workspace.
func (h Home) Workspace() string { return h.Join("workspace") }

// absolute expands a leading ~, and resolves a relative path against base ("" is the current directory).
func absolute(path, base string) (string, error) {
	path, err := fspath.Expand(path)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return filepath.Abs(path)
}
