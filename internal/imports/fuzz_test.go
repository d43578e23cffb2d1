package imports

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"kalo/config"
)

func FuzzNoLineOfMemorySwallowsTheNext(f *testing.F) {
	f.Add("# Memory\r\n## 喜好\r- tea <!-- reflect 1 -->\n<!-- open")
	f.Add("1. ../../a")
	im := &Importer{Home: config.Home(f.TempDir())}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		facts := im.facts(text + "\n- the last")
		if len(facts) == 0 || facts[len(facts)-1].identity != "the last" {
			t.Fatalf("%q gives %v", text, facts)
		}
		for _, fact := range facts {
			if name := fileName(fact.identity, fact.identity); !filepath.IsLocal(name) || strings.ContainsAny(name, `/\.`) || len(name) > 250 {
				t.Errorf("%q is filed as %q", fact.identity, name)
			}
		}
	})
}
