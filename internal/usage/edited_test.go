package usage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheBudgetFollowsALedgerThatAPersonEdits(t *testing.T) {
	ledger, day := &Ledger{Home: t.TempDir()}, time.Now()
	path, line := filepath.Join(ledger.Home, File(day)), string(Record{Spent: Spent{Calls: 1}}.Line())+"\n"
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, calls := range []int{3, 1, 2} {
		if err := os.WriteFile(path, []byte("\ufeff"+strings.Repeat(line, calls)), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ledger.Day(day); err != nil || got.Calls != calls {
			t.Errorf("got %v, %v; want %d calls", got, err, calls)
		}
	}
}
