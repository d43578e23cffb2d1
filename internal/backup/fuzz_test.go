//go:build unix

package backup

import (
	"bytes"
	"encoding/json"
	"regexp"
	"testing"

	"go.yaml.in/yaml/v3"

	"kalo/config"
	"kalo/internal/jsonfile"
)

// However the file around it is written, a key that can be read from the original cannot be read from the backup.
func FuzzAKeyIsScrubbedWhereverItStands(f *testing.F) {
	const key = "sk-0123456789"
	f.Add(`{"providers": {"a": {"apiKey": "`, `", "models": [1, null]}}}`)
	f.Add("{} // was ", "")
	f.Add("search:\n  key: &k ", " # mine\nmodel: *k\n")
	f.Add("search: {", ": a}")
	f.Add("a: &", " b")
	f.Add("# key: ", "\nmode: plan\n")
	c := newCensor(config.NewSource(config.Home(f.TempDir()), nil))
	c.known = []string{key}
	// In JSON, names and prose are kept, since a stand-in key may be the name of its provider.
	kept := regexp.MustCompile(`"(cmd|label|detail|regex|template|name|id)"|` + key + `(\\.|[^"])*"\s*:`)
	f.Fuzz(func(t *testing.T, before, after string) {
		text, err := jsonfile.Text([]byte(before + key + after))
		if err != nil {
			return
		}
		if cleaned, ok := (&scrubber{censor: c}).json(text); ok && (bytes.Contains(cleaned, []byte(key)) && !kept.Match(cleaned) || len(cleaned) > 0 && !json.Valid(cleaned)) {
			t.Errorf("as JSON, %q becomes %q", text, cleaned)
		}
		if cleaned, ok := (&scrubber{censor: c}).yaml(text); ok && (bytes.Contains(cleaned, []byte(key)) || yaml.Unmarshal(cleaned, &yaml.Node{}) != nil) {
			t.Errorf("as YAML, %q becomes %q", text, cleaned)
		}
	})
}
