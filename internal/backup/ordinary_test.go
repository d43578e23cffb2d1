//go:build unix

package backup

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kalo/config"
)

func TestCopiesOfSecretFilesStayOut(t *testing.T) {
	ordinary := files{"agent/authors.json": "{}", "models.md": "mine", "feeds/secrets-weekly.json": "{}", "agent/jobs/a.metrics.jsonl": "{}\n"}
	all := maps.Clone(ordinary)
	for _, name := range []string{
		"agent/.auth.json.swp", "agent/#auth.json#", "agent/auth - 副本.json", "agent/Auth (1).JSON", "agent/models.bak", "auth.json", "config.yml",
		"agent/channels.json.commented", "feeds/secrets copy.json", "feeds/gold.json~", "feeds/.gold.json.swp", "market/sources.json.bak",
	} {
		all[name] = `{"key": "HUSH"}`
	}
	home, _ := roundTrip(t, homeWith(t, all), false)
	if got := filesOf(t, home); !maps.Equal(got, ordinary) {
		t.Errorf("got %q", got)
	}
}

func TestAKeyAfterAMistypedColonStaysOut(t *testing.T) {
	for _, text := range []string{"search:\n  key:HUSH\n", "search:\n  key： HUSH\n", "search: {key:HUSH}\n", "# key：HUSH\nmode: plan\n"} {
		home, _ := roundTrip(t, homeWith(t, files{"config.yaml": text}), false)
		if got, ok := filesOf(t, home)["config.yaml"]; !ok || strings.Contains(got, "HUSH") {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}

func TestAReminderWithACommentIsHeldBackToo(t *testing.T) {
	_, restored := roundTrip(t, homeWith(t, files{"reminders/a.json": `{"text": "a", "at": "2020-01-01 09:00",} // mine`}), false)
	if len(restored.Held) != 1 {
		t.Errorf("held: %q", restored.Held)
	}
}

func TestABackupThatWasUnpackedAndCompressedAgainIsRestored(t *testing.T) {
	tests := []struct {
		name, slash string
		extra       []string
		refused     bool
	}{
		{"by Finder", "/", []string{"b/", "__MACOSX/b/._a"}, false},
		{"by PowerShell", `\`, nil, false},
		{"but not with other things beside it", "/", []string{"other/a"}, true},
		{"nor with a way out of its folder", `\`, []string{`b\..\a`}, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var data bytes.Buffer
			archive := zip.NewWriter(&data)
			for _, name := range append(tt.extra, "b/"+manifestName, "b/memory/a.md") {
				entry, err := archive.Create(strings.ReplaceAll(name, "/", tt.slash))
				must(t, err)
				_, _ = entry.Write([]byte(`{"format": 1}`)) // a folder takes none
			}
			must(t, archive.Close())
			file, home := filepath.Join(t.TempDir(), "b.zip"), config.Home(t.TempDir())
			must(t, os.WriteFile(file, data.Bytes(), 0o600))
			_, err := Restore(t.Context(), file, home, roomy)
			if got := filesOf(t, home); tt.refused != (err != nil) || !tt.refused && !maps.Equal(got, files{"memory/a.md": `{"format": 1}`}) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}
