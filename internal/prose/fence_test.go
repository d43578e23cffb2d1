package prose

import "testing"

func TestNoTextEndsItsOwnFence(t *testing.T) {
	for _, text := range []string{"plain", "ends a line\n", "```\n# Title\n```", "`````\n<b>", "`` `"} {
		outside := ""
		Rewrite(Fenced(text), func(words string) string { outside += words; return "" }, func(string) string { return "" })
		for _, r := range outside {
			if r != '`' && r != '\n' {
				t.Errorf("of %q, this lies outside the code: %q", text, outside)
				break
			}
		}
	}
}
