//go:build unix

package walk

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func FuzzRulesAgreeWithGit(f *testing.F) {
	for _, rules := range []string{
		"*.c\n!a/**\n/b/", "[a-b]", "[!a]*", "[[:upper:]]", `\[a\]`, "**/a/b", "{a,b}",
		"[^a]", "a[/]b", "a[!x]b", "[a-]", "[b-a]", "[[:punct:]]", "[:alpha:]", "a/**b", `a\/b`, "a//", "[a[]", "[]-a]", "**/**", "/**/",
	} {
		f.Add(rules)
	}
	// Git matches bytes, and Kalo characters. Against its own manual, git lets the stars of a**/b cross folders.
	disputed := regexp.MustCompile(`[^\x01-\x7e]|[^/*]\*\*`)
	var root string
	scratch := f.TempDir()
	f.Fuzz(func(t *testing.T, rules string) {
		if disputed.MatchString(rules) {
			return
		}
		if root == "" {
			root = scratch
			git(t, root, "init", "-q")
			for _, name := range []string{"a/b", "a/a/b", "a/a/a.c", "b/a", "ab", "a.c", "A", "-", "]", "[a]", "{a,b}", "a b", "0", `\`, "!", "^", ":"} {
				write(t, root, name, "")
			}
		}
		write(t, root, ".gitignore", rules)
		want := strings.FieldsFunc(git(t, root, "ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		slices.Sort(want)
		if got := listed(t, root, Options{}); !slices.Equal(got, want) {
			t.Errorf("under %q\n got %q\nwant %q", rules, got, want)
		}
	})
}

func FuzzAnIndexGivesNoMoreNamesThanItHasRoomFor(f *testing.F) {
	for _, version := range []string{"2", "4"} {
		data, err := os.ReadFile(filepath.Join("testdata", "index-v"+version))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	// A long name, and then many entries that each repeat it in one byte.
	entry := func(name string) string { return strings.Repeat("\x00", 60) + "\x0f\xff\x00" + name + "\x00" }
	f.Add(append(binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x04"), 101), entry(strings.Repeat("a", 5000))+strings.Repeat(entry("b"), 100)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if names := parseIndex(data); len(names) > len(data)/62 || len(strings.Join(names, "")) > maxGrowth*len(data) {
			t.Errorf("%d bytes give %d names", len(data), len(names))
		}
	})
}
