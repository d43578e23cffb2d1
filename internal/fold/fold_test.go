package fold

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func TestString(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"capitals are lowered, and their neighbours in ASCII are not", "@AZ[`az{ Redis SERVER", "@az[`az{ redis server"},
		{"full-width letters, digits and spaces are narrowed", "迁移Ｒｅｄｉｓ　７，Ｂ", "迁移redis 7,b"},
		{"half-width kana are widened and joined", "ｶﾞｲﾄﾞ", "ガイド"},
		{"an accent joins its letter", "CAFE\u0301", "café"},
		{"both small sigmas are one", "ΟΔΟΣ οδος", "οδοσ οδοσ"},
		{"Chinese and line ends stay", "部署、方案。\r\n", "部署、方案。\r\n"},
		{"a broken byte spoils only itself", "A\xe4B", "a\xe4b"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := String(tt.text); got != tt.want {
				t.Errorf("String(%q) = %q, want %q", tt.text, got, tt.want)
			}
		})
	}
}

func FuzzTheShortCutsChangeNothing(f *testing.F) {
	f.Add("周五 Deploy，Ｅ\u0301 ｶﾞ\n①ﬁ。ABCDEFGHIJ\u0301")
	f.Fuzz(func(t *testing.T, text string) {
		got := String(text)
		want := strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, norm.NFKC.String(text))
		if utf8.ValidString(text) && len(text) < 60 && got != want || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
	})
}

func TestMayGainHanKnowsEveryCharacter(t *testing.T) {
	for r := range rune(0x30000) {
		if text := string(r); HanIn(text) == "" && HanIn(String(text)) != "" && !MayGainHan("。"+text) {
			t.Errorf("%U folds to %s", r, String(text))
		}
	}
	if MayGainHan("“部署”，方案。") {
		t.Error("common punctuation counts")
	}
}
