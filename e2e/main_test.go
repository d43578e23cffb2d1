//go:build unix

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"kalo/actors/session"
	"kalo/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}

// wantSentence requires one short line that has these parts.
func wantSentence(t *testing.T, text string, parts ...string) {
	t.Helper()
	t.Log(text)
	if strings.Contains(strings.TrimSpace(text), "\n") || len(text) > 500 {
		t.Errorf("this is more than one sentence: %q", text)
	}
	wantIn(t, text, parts...)
}

// failureOf returns why the last turn failed.
func failureOf(t *testing.T, view session.View) string {
	t.Helper()
	if view.Error == nil {
		t.Fatalf("the turn did not fail: %q", harness.Dialogue(view))
	}
	return *view.Error
}

// approvalOf returns the id of the approval that a session waits for.
func approvalOf(t *testing.T, view session.View) string {
	t.Helper()
	if view.Approval == nil {
		t.Fatalf("the session waits for no approval: %q", harness.Dialogue(view))
	}
	return view.Approval.ID
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	check(t, json.Unmarshal(data, &value))
	return value
}
