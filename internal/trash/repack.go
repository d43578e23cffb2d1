package trash

import (
	"encoding/hex"
	"io"
	"path/filepath"
	"slices"
)

// sweep deletes all content but the live.
func (s *store) sweep(live map[string]bool) error {
	for _, path := range list(filepath.Join(s.dir, "objects")) {
		if hash, _ := hex.DecodeString(filepath.Base(path)); !live[string(hash)] {
			if err := remove(path); err != nil {
				return err
			}
		}
	}
	return s.repack(func(p *pack) bool {
		for i := range p.rows {
			if hash, _ := p.row(i); !live[hash] {
				return true
			}
		}
		return false
	}, func(hash string) bool { return live[hash] })
}

// mergePacks joins the smaller packs once there are many, as a search for new
// content opens them all.
func (s *store) mergePacks() error {
	const maxPacks = 32
	var sizes []int64
	for _, path := range list(filepath.Join(s.dir, "packs")) {
		sizes = append(sizes, diskSize(path))
	}
	if len(sizes) <= maxPacks {
		return nil
	}
	slices.Sort(sizes)
	return s.repack(func(p *pack) bool { return diskSize(p.file.Name()) <= sizes[maxPacks/2] }, func(string) bool { return true })
}

// repack replaces the chosen packs by one that holds what is kept of them.
func (s *store) repack(choose func(*pack) bool, keep func(hash string) bool) error {
	if err := s.openPacks(); err != nil {
		return err
	}
	var old []string
	for _, p := range s.packs {
		if !choose(p) {
			continue
		}
		old = append(old, p.file.Name())
		for i := range p.rows {
			hash, content := p.row(i)
			if !keep(hash) || s.writing.has(hash) {
				continue
			}
			data, err := io.ReadAll(content)
			if err == nil {
				err = s.putPacked(hash, data)
			}
			if err != nil {
				return err
			}
		}
	}
	s.added = 0 // moved, not added
	err := s.flush()
	s.close()
	for _, path := range old {
		if err == nil {
			err = remove(path)
		}
	}
	return err
}
