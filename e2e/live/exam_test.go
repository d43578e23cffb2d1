//go:build live

package live

import (
	"encoding/json"
	"testing"
	"time"

	"kalo/eval"
)

// TestTheExam prints a real model's figures. Its score is the model's own, so only the run is asserted.
func TestTheExam(t *testing.T) {
	k := Start(t).Kalo(t)
	k.Patience = 25 * time.Minute
	got := k.Run("eval", "--json", "--timeout", "2m")
	t.Logf("\n%s", got.Stderr)
	var report eval.Report
	check(t, json.Unmarshal([]byte(got.Stdout), &report))
	t.Logf("%s passed %d/%d (%.0f%%), with %d tokens in %v", report.Model, report.Passed, report.Total,
		100*report.PassRate, report.Spent.Tokens(), time.Duration(report.DurationMS)*time.Millisecond)
	if len(report.Cases) != report.Total || report.Spent.Tokens() == 0 {
		t.Errorf("%d of %d cases ran, on %d tokens", len(report.Cases), report.Total, report.Spent.Tokens())
	}
}
