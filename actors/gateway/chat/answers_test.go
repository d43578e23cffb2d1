package chat

import (
	"testing"

	"kalo/actors/slot"
)

func TestOptionsThatAreNumbersAreNotTakenForPlaces(t *testing.T) {
	a := ask{request: request{Question: true, Options: []string{"2", "4", "8"}}}
	if typed, pressed := slot.Choice(a.Options, "2"), slot.Choice(a.Options, a.pressed("2")); typed != "2" || pressed != "4" {
		t.Errorf("typing 2 gave %s, and the second button %s", typed, pressed)
	}
}
