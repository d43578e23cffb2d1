package clip

import (
	"strings"
	"testing"
)

func TestCuts(t *testing.T) {
	garbage := strings.Repeat("\x80", 20)
	tests := []struct{ name, got, want string }{
		{"text that fits is unmarked", Runes("带伞", 2), "带伞"},
		{"characters are counted, not bytes", Runes("记得带伞", 2), "记得…"},
		{"a line loses its breaks before it is counted", Line(" pack\r\n\n an  umbrella", 7), "pack an…"},
		{"a head that fits is whole", Head("带伞", 6), "带伞"},
		{"a head ends before a split character", Head("a😀", 4), "a"},
		{"a head of nothing is empty", Head("带", 0), ""},
		{"a tail that fits is whole", Tail("带伞", 6), "带伞"},
		{"a tail starts after a split character", Tail("😀a", 4), "a"},
		{"a tail of nothing is empty", Tail("带", 0), ""},
		{"bytes that are no text still give a head", Head(garbage, 10), garbage[:7]},
		{"and a tail", Tail(garbage, 10), garbage[:7]},
	}
	for _, tt := range tests {
		if tt.got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, tt.got, tt.want)
		}
	}
}
