package config

import (
	"maps"
	"slices"

	"kalo/internal/jsonfile"
)

// parseSwitches returns the tools that are off.
func parseSwitches(text []byte) (map[string]bool, error) {
	var switches struct{ Off []string }
	err := jsonfile.Decode(text, &switches)
	off := map[string]bool{}
	for _, name := range switches.Off {
		off[name] = true
	}
	return off, err
}

// ToolsOn returns a test of whether a tool is switched on. Beside an error it
// follows what agent/tool-switches.json last said or, if that is unknown, passes no tool.
func (s *Source) ToolsOn() (func(name string) bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.switches.refresh()
	off, known := s.switches.value, s.switches.good
	return func(name string) bool { return known && !off[name] }, s.switches.err
}

// SwitchTool switches a tool on or off.
func (s *Source) SwitchTool(name string, on bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	d, err := s.switches.edit()
	if err != nil {
		return err
	}
	off := maps.Clone(s.switches.value)
	if off[name] = true; on {
		delete(off, name)
	}
	d.set(append([]string{}, slices.Sorted(maps.Keys(off))...), "off")
	return d.save(s.switches.path)
}
