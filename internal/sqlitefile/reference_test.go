//go:build sqlite3

package sqlitefile

import (
	"encoding/hex"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each byte of plan is a statement, and gives the size of what it writes.
func FuzzRowsAreThoseThatSQLitePrints(f *testing.F) {
	f.Add([]byte("\xf0\x10\xf8\x05\x16\x07\x80"), uint8(0), int64(-70000), true)
	f.Add([]byte("\xf0\xf1\xf2\x06"), uint8(7), int64(1)<<47, false)
	f.Fuzz(func(t *testing.T, plan []byte, pageShift uint8, number int64, logged bool) {
		script := fmt.Sprintf("PRAGMA page_size = %d; PRAGMA synchronous = OFF;\n", 512<<(pageShift%8))
		if logged {
			script += ".dbconfig no_ckpt_on_close on\nPRAGMA journal_mode = WAL;\n"
		}
		script += "CREATE TABLE t (id TEXT, n INTEGER CHECK (n IN (n, 1)), -- a, b\n \"body\" TEXT DEFAULT ',', UNIQUE (id));\n"
		for i, b := range plan[:min(len(plan), 100)] {
			body := fmt.Sprintf("printf('%%.*c', %d, '字') || %d", int(b)*int(b)+i, i)
			switch b % 8 {
			case 5:
				script += fmt.Sprintf("DELETE FROM t WHERE rowid %% 3 = %d;\n", i%3)
			case 6:
				script += fmt.Sprintf("UPDATE t SET body = %s WHERE rowid %% 4 = %d;\n", body, i%4)
			case 7:
				script += "PRAGMA wal_checkpoint;\n"
			default:
				script += fmt.Sprintf("INSERT INTO t VALUES ('id%d', %d, %s);\n", i, number>>(i%64), body)
			}
		}
		path := filepath.Join(t.TempDir(), "db")
		sqlite := exec.CommandContext(t.Context(), "sqlite3", "-bail", "-init", "/dev/null", path)
		sqlite.Stdin = strings.NewReader(script + "SELECT 'rows'; SELECT id, n, lower(hex(body)) FROM t ORDER BY rowid;\n")
		printed, err := sqlite.CombinedOutput()
		if err != nil {
			t.Fatalf("sqlite3: %v: %s", err, printed)
		}
		db, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		rows, err := db.Rows("t")
		var got strings.Builder
		for _, row := range rows {
			fmt.Fprintf(&got, "%s|%s|%s\n", row["id"], row["n"], hex.EncodeToString([]byte(row["body"])))
		}
		if _, want, _ := strings.Cut(string(printed), "rows\n"); err != nil || got.String() != want {
			t.Errorf("got %d bytes, %v; want %d, after\n%s", got.Len(), err, len(want), script)
		}
	})
}
