//go:build unix

package e2e

import (
	"crypto/rand"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kalo/e2e/harness"
	"kalo/internal/doctor"
)

func TestTheDoctorNeedsNoKeyAndLeavesANewHomeEmpty(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Setenv("KALO_MODEL", "nobody/nothing") // which the rehearsal must not take up
	wantIn(t, succeeds(t, k, "--selfcheck"), "home", "settings", "store", "sandbox", "port", "disk", "ok       turn", "warning  model")
	check(t, filepath.WalkDir(k.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("it left %s", path)
		}
		return err
	}))
}

func TestTheDoctorNamesEachFaultAndItsRemedy(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	k.Setenv("KALO_LISTEN", taken.Addr().String())
	k.Setenv("TMPDIR", k.InHome("missing"))
	for _, name := range []string{
		"config.yaml", "agent/models.json", "agent/schedules.json", "reminders/a.json", "agent/sessions", "state/000002.log",
		"agent/skill-review.json", "agent/skill-trust.json",
	} {
		harness.WriteFile(t, k.InHome(name), "{ broken: [")
	}
	result := k.Run("doctor", "--json")
	var faults []string
	for _, f := range decode[doctor.DoctorReport](t, []byte(result.Stdout)).Findings {
		if f.Verdict == doctor.Fault && f.Remedy != "" {
			faults = append(faults, f.Check+": "+strings.ReplaceAll(f.Detail, k.Home, "~"))
		}
	}
	wantIn(t, strings.Join(faults, "\n"), "home: ~/agent/sessions", "settings: ~/config.yaml", "settings: ~/agent/models.json",
		"files: ~/agent/schedules.json", "files: ~/reminders/a.json", "files: ~/agent/skill-review.json", "files: ~/agent/skill-trust.json",
		"store: the store in ~/state is damaged", "port: ", "turn: ")
	if wantSentence(t, result.Stderr, "found a fault"); result.Code == 0 {
		t.Error("it exited with 0")
	}
	if _, err := os.Stat(k.InHome("state/000002.log")); err != nil {
		t.Error("it moved the store")
	}
}

func TestALostStoreIsToldOfAndCostsNoFile(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name, told string
		lose       func(t *testing.T, state string)
	}{
		{"a deleted one", "was deleted", func(t *testing.T, state string) { check(t, os.RemoveAll(state)) }},
		{"one with garbage in its log", "set aside", func(t *testing.T, state string) {
			logs, _ := filepath.Glob(filepath.Join(state, "*.log"))
			harness.WriteFile(t, logs[len(logs)-1], strings.Repeat("garbage", 100))
		}},
		{"one with a bad byte in a table", "set aside", func(t *testing.T, state string) {
			tables, _ := filepath.Glob(filepath.Join(state, "*.sst"))
			data := []byte(harness.ReadFile(t, tables[0]))
			data[len(data)/3] ^= 0xff
			harness.WriteFile(t, tables[0], string(data))
		}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			k := harness.New(t)
			k.Script(harness.Rules(""))
			k.Start()
			k.Ask("s", "old")
			k.Call("notes.write", harness.Params{"path": "cards/a.md", "content": "an umbrella"}, nil)
			k.Call("reminder.add", harness.Params{"text": "in 3 days water the plants"}, nil)
			addSchedule(k, harness.Params{"kind": "watch", "script": "echo disk"})
			k.Stop()
			if strings.Contains(k.Log(), "in flight") {
				t.Errorf("a first start told of a loss: %s", k.Log())
			}
			tt.lose(t, k.InHome("state"))

			k.Start()
			wantIn(t, k.Log(), tt.told, "are whole")
			wantLines(t, harness.Dialogue(k.Ask("s", "new")), "user: old", "assistant: Heard: old", "user: new", "assistant: Heard: new")
			wantIn(t, resultOf(k, "notes.search", harness.Params{"query": "umbrella"})+resultOf(k, "reminder.list", nil)+resultOf(k, "schedule.list", nil),
				"cards/a.md", "water the plants", "echo disk")
			report := succeeds(t, k, "doctor")
			wantIn(t, report, "The server answers")
			if tt.told == "set aside" {
				wantIn(t, resultOf(k, "server.info", nil), "set aside in "+k.InHome("state.damaged"))
				wantIn(t, report, "warning  store")
			}
		})
	}
}

func TestDamageThatLeavesATablesTimeAloneCostsAtMostOneStart(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Script(harness.Rules(""))
	k.Start()
	k.Ask("s", "old")
	for range 5 { // so that the damage is far from the format, which every start reads
		k.Ask(rand.Text(), "more")
	}
	k.Stop()
	tables, _ := filepath.Glob(k.InHome("state/*.sst"))
	wantIn(t, harness.ReadFile(t, k.InHome("run/checked-tables")), filepath.Base(tables[0]))
	info, err := os.Stat(tables[0])
	check(t, err)
	data := []byte(harness.ReadFile(t, tables[0]))
	clear(data[len(data)/3 : len(data)*3/4])
	check(t, os.WriteFile(tables[0], data, 0o600))
	check(t, os.Chtimes(tables[0], info.ModTime(), info.ModTime()))

	wantSentence(t, k.Run("serve").Stderr, "is damaged, so start Kalo again")
	k.Start()
	wantIn(t, k.Log(), "set aside")
	wantLines(t, harness.Dialogue(k.Get("s")), "user: old", "assistant: Heard: old")
}
