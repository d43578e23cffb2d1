package fspath

import "testing"

func TestCovers(t *testing.T) {
	tests := []struct {
		name, dir, path string
		want            bool
	}{
		{"a folder covers itself", "/a/b", "/a/b", true},
		{"and what is below it, in any case", "/a/b", "/A/b/笔记", true},
		{"the root covers all", "/", "/a", true},
		{"a longer name is another folder", "/a/b", "/a/bc", false},
		{"what is above is not covered", "/a/b", "/a", false},
	}
	for _, tt := range tests {
		if got := Covers(tt.dir, tt.path); got != tt.want {
			t.Errorf("%s: Covers(%q, %q) = %t", tt.name, tt.dir, tt.path, got)
		}
	}
}
