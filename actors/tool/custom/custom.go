// Package custom keeps the tools that a model makes for itself: one JSON file
// each, holding a script and the schema of its arguments.
//
// A file is offered only while its SHA-256 is the one that a person approved.
// Any other is quarantined, with the reason. A tool runs from the bytes that
// were hashed, in a process of its own, in the sandbox.
package custom

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"kalo/actors/tool/shell"
	"kalo/internal/fault"
	"kalo/internal/rpc"
	"kalo/internal/stamp"
	"kalo/internal/toolspec"
)

// maxTools bounds what every model request carries.
const maxTools = 100

// Store is a folder of custom tools, and a toolspec.Source.
type Store struct {
	dir       string
	approvals approvals
	runner    *shell.Runner
	reserved  func(name string) bool

	mu      sync.Mutex
	offered []toolspec.Tool // nil when the folder must be read again
	readAt  []fs.FileInfo   // the folder and the approvals
}

// Status is what is known of one file in the folder.
type Status struct {
	Name        string `json:"name"`
	File        string `json:"file"`
	Hash        string `json:"hash"`
	Description string `json:"description"`
	Network     bool   `json:"network"`
	Code        string `json:"code"`
	Approved    bool   `json:"approved"`
	Reason      string `json:"reason,omitempty"` // why it is quarantined
}

// Open returns the tools in dir, without reading anything yet. Both dir and
// approvalsFile must be where no tool can write. Reserved reports the names of
// built-in tools; it must not ask the Store.
func Open(dir, approvalsFile string, runner *shell.Runner, reserved func(name string) bool) *Store {
	return &Store{dir: dir, approvals: approvals(approvalsFile), runner: runner, reserved: reserved}
}

// Tools returns create_tool and the approved tools. Unless a file came or went
// it costs two stats; one edited in place is caught when it is called.
func (s *Store) Tools() []toolspec.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	folder, _ := os.Stat(s.dir) // either may be missing
	approvals, _ := os.Stat(string(s.approvals))
	now := []fs.FileInfo{folder, approvals}
	if s.offered != nil && slices.EqualFunc(now, s.readAt, stamp.Same) {
		return s.offered
	}
	s.offered, s.readAt = []toolspec.Tool{s.createTool()}, now
	for _, f := range s.scan() {
		if f.Approved {
			s.offered = append(s.offered, s.tool(f))
		} else {
			slog.Warn("custom tool quarantined; see kalo tools list", "file", f.File, "reason", f.Reason)
		}
	}
	return s.offered
}

// List reads the folder afresh, and runs nothing.
func (s *Store) List() []Status {
	statuses := []Status{}
	for _, f := range s.scan() {
		statuses = append(statuses, f.Status)
	}
	return statuses
}

// Approve trusts a tool, if its file still has the hash that List showed.
func (s *Store) Approve(name, hash string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.scan() {
		switch {
		case f.Name != name:
			continue
		case f.broken != nil:
			return fault.Invalid.Errorf("%s cannot be approved: %w", f.File, f.broken)
		case f.Hash != hash:
			return fault.Conflict.Errorf("%s has changed since you saw it; read it again before approving", f.File)
		}
		s.offered = nil
		return s.approvals.add(name, hash)
	}
	return fault.NotFound.Errorf("there is no tool called %q in %s", name, s.dir)
}

// Listing is the result of tools.custom.
type Listing struct {
	Tools []Status `json:"tools"`
}

// ApproveParams are the parameters of tools.approve.
type ApproveParams struct {
	Name string `json:"name"`
	Hash string `json:"hash"`
}

// Register adds the methods tools.custom and tools.approve.
func (s *Store) Register(r *rpc.Registry) {
	rpc.Method(r, "tools.custom", func(context.Context, rpc.Empty) (Listing, error) {
		return Listing{s.List()}, nil
	})
	rpc.Method(r, "tools.approve", func(_ context.Context, p ApproveParams) (rpc.Empty, error) {
		return rpc.Empty{}, s.Approve(p.Name, p.Hash)
	})
}

// file is one file of the folder, as read at one moment.
type file struct {
	Status
	definition definition
	broken     error // why it could not be a tool even if approved
}

func (s *Store) scan() []file {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []file{{Status: Status{File: s.dir, Reason: err.Error()}, broken: err}}
	}
	hashes, hashesErr := s.approvals.read()

	var files []file
	approved := 0
	for _, entry := range entries {
		path := filepath.Join(s.dir, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || entry.IsDir() || path == string(s.approvals) {
			continue
		}
		f := s.read(path)
		switch {
		case f.broken != nil:
			f.Reason = f.broken.Error()
		case hashesErr != nil:
			f.Reason = hashesErr.Error()
		case hashes[f.Name] == "":
			f.Reason = "never approved"
		case hashes[f.Name] != f.Hash:
			f.Reason = "changed since it was approved"
		case approved == maxTools:
			f.Reason = fmt.Sprintf("over the limit of %d tools; delete one", maxTools)
		default:
			f.Approved = true
			approved++
		}
		files = append(files, f)
	}
	return files
}

func (s *Store) read(path string) file {
	f := file{Status: Status{Name: strings.TrimSuffix(filepath.Base(path), extension), File: path}}
	data, err := readSmall(path)
	if err == nil {
		f.Hash = hashOf(data)
		f.definition, err = decode(filepath.Base(path), data)
	}
	if err == nil {
		err = f.definition.check(s.reserved)
	}
	f.Description, f.Network, f.Code, f.broken = f.definition.Description, f.definition.Network, f.definition.Code, err
	return f
}
