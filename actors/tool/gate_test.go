package tool

import (
	"testing"

	"kalo/internal/toolspec"
)

func TestTheGate(t *testing.T) {
	type modes [4]verdict // plan, default, acceptEdits, bypass
	granted := []string{"t"}
	tests := []struct {
		name   string
		risk   toolspec.Risk
		grants []string
		want   modes
	}{
		{"a read", toolspec.Risk{Class: toolspec.Read}, nil, modes{allow, allow, allow, allow}},
		{"a fetch", toolspec.Risk{Class: toolspec.Read, Network: true}, nil, modes{ask, ask, ask, allow}},
		{"an edit", toolspec.Risk{Class: toolspec.Edit}, nil, modes{deny, ask, allow, allow}},
		{"a granted edit", toolspec.Risk{Class: toolspec.Edit}, granted, modes{deny, allow, allow, allow}},
		{"an edit of a git hook", toolspec.Risk{Class: toolspec.Edit, Extends: true}, granted, modes{deny, ask, ask, allow}},
		{"a command", toolspec.Risk{Class: toolspec.Command}, nil, modes{deny, ask, ask, allow}},
		{"a command, with another tool granted", toolspec.Risk{Class: toolspec.Command}, []string{"u"}, modes{deny, ask, ask, allow}},
		{"a granted command", toolspec.Risk{Class: toolspec.Command}, granted, modes{deny, allow, allow, allow}},
		{"a granted command that deletes", toolspec.Risk{Class: toolspec.Command, Deletes: true}, granted, modes{deny, ask, ask, allow}},
		{"a granted command with the network", toolspec.Risk{Class: toolspec.Command, Network: true}, granted, modes{deny, ask, ask, allow}},
		{"a new tool", toolspec.Risk{Class: toolspec.Command, Extends: true}, granted, modes{deny, ask, ask, ask}},
	}
	for _, tt := range tests {
		var got modes
		for i, mode := range []Mode{Plan, Default, AcceptEdits, Bypass} {
			got[i] = Rights{Mode: mode, Grants: tt.grants}.decide("t", tt.risk)
		}
		if got != tt.want {
			t.Errorf("%s: got %v, want %v (0 allow, 1 ask, 2 deny)", tt.name, got, tt.want)
		}
	}
}
