package extract

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestFields(t *testing.T) {
	tests := []struct{ name, field, reply, want string }{
		{"const comes before path", `{"const":"c","path":"a"}`, `{"a":1}`, "c"},
		{"an empty const counts as absent", `{"const":"","path":"a","regex":"(a)"}`, `{"a":1}`, "1"},
		{"regex comes before index", `{"regex":"(b)","index":0}`, `a,b`, "b"},
		{"digits index an array", `{"path":"a.1.b"}`, `{"a":[0,{"b":"x"}]}`, "x"},
		{"digits are a key in an object", `{"path":"a.1"}`, `{"a":{"1":"x"}}`, "x"},
		{"a path has no wildcards", `{"path":"*"}`, `{"a":1}`, ""},
		{"a path has no queries", `{"path":"#"}`, `[1,2]`, ""},
		{"a path does not enter a string", `{"path":"a.b"}`, `{"a":"{\"b\":1}"}`, ""},
		{"a JSON number is spelled as JavaScript does", `{"path":"a"}`, `{"a":1.50E1}`, "15"},
		{"a long integer keeps its digits", `{"path":"a"}`, `{"a":12345678901234567890}`, "12345678901234567890"},
		{"an object is compact JSON", `{"path":"a"}`, `{"a": {"b": [1.0, false], "c": "\u4e2d \"<\\"}}`, `{"b":[1,false],"c":"中 \"<\\"}`},
		{"a missing path has no affixes", `{"path":"b","suffix":"%"}`, `{"a":1}`, ""},
		{"null has no affixes", `{"path":"a","suffix":"%"}`, `{"a":null}`, ""},
		{"an unmatched regex has no affixes", `{"regex":"(z)","suffix":"%"}`, `a`, ""},
		{"an invalid regex has no affixes", `{"regex":"(","suffix":"%"}`, `a`, ""},
		{"an index out of range has them", `{"index":5,"prefix":"$","suffix":"%"}`, `a,b`, "$%"},
		{"an absent group has them", `{"regex":"a","suffix":"%"}`, `a`, "%"},
		{"an empty text is not zero", `{"index":0,"digits":2}`, ` ,b`, ""},
		{"a separator may be long", `{"index":1,"sep":"~~"}`, `a~~ b ~~c`, "b"},
		{"lookahead and lookbehind work", `{"regex":"(?<=¥)\\d+(?=元)","group":0}`, `1元 ¥2 ¥3元`, "3"},
		{"named groups count in order", `{"regex":"(?<first>a)(b)"}`, `ab`, "a"},
		{"a digit is an ASCII one", `{"regex":"(\\d+)"}`, `１２ 34`, "34"},
		{"an empty negated class is any character", `{"regex":"a([^]b)"}`, "a\nb", "b"},
		{"a number is left alone unless asked", `{"index":0,"plus":false}`, `000001`, "000001"},
		{"text is never a number", `{"index":0,"digits":2,"suffix":"%"}`, `-`, "-%"},
		{"infinity is not finite", `{"index":0,"plus":true}`, `Infinity`, "Infinity"},
		{"underscores are not digits", `{"index":0,"digits":1}`, `1_0`, "1_0"},
		{"hexadecimal is a number", `{"index":0,"digits":1}`, `0x10`, "16.0"},
		{"an exact tie goes up", `{"index":0,"digits":2}`, `0.125`, "0.13"},
		{"a negative tie goes down", `{"index":0,"digits":0}`, `-2.5`, "-3"},
		{"what only looks like a tie does not", `{"index":0,"digits":2}`, `1.005`, "1.00"},
		{"a small loss keeps its sign", `{"index":0,"digits":2}`, `-0.001`, "-0.00"},
		{"minus zero does not", `{"index":0,"digits":2}`, `-0`, "0.00"},
		{"plus goes by the unrounded value", `{"index":0,"digits":2,"plus":true}`, `0.001`, "+0.00"},
		{"zero has no plus", `{"index":0,"plus":true}`, `0.0`, "0"},
		{"digits stop at eight", `{"index":0,"digits":30}`, `1`, "1.00000000"},
		{"a huge number has an exponent", `{"index":0,"digits":2}`, `1e21`, "1e+21"},
		{"so has a tiny one", `{"index":0,"scale":1}`, `0.0000001`, "1e-7"},
		{"scale alone gives the shortest form", `{"index":0,"scale":0.1}`, `3`, "0.30000000000000004"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := NewReader().Read(parse[Field](t, tt.field), new(Whole(tt.reply)))
			if got != tt.want || err != nil {
				t.Errorf("%s of %s = %q, %v; want %q", tt.field, tt.reply, got, err, tt.want)
			}
		})
	}
}

func TestTrendOf(t *testing.T) {
	for field, want := range map[string]Trend{
		"+0.62%": Up, "¥1,200": Up, "-0.13%": Down, "-0.00%": Flat, "停牌": Flat, "": "", "-": "", "2026-07-15": "",
	} {
		if got := TrendOf(field); got != want {
			t.Errorf("TrendOf(%q) = %q, want %q", field, got, want)
		}
	}
}

func TestApply(t *testing.T) {
	const fields = `"fields":{"a":{"path":"a"},"all":{"regex":"(.+)"}},"template":" {a}\n {all} {unknown}"`
	tests := []struct{ name, rows, reply, want string }{
		{"with no rows the reply is one", `{}`, `{"a":1}`, `1 {"a":1}`},
		{"split wins, drops blanks and gives no JSON", `{"split":";","path":"x"}`, `{"a":1}; ;b `, `{"a":1}|b`},
		{"an element is itself or compact JSON", `{"path":"x"}`, `{"x":["s", { "a" : 2 }, ""]}`, `s|2 {"a":2}`},
		{"a dot is the reply itself", `{"path":"."}`, `[1,2]`, `1|2`},
		{"a value is never filled in again", `{}`, `{all}`, `{all}`},
		{"a path must reach an array", `{"path":"x"}`, `{"x":{}}`, "the reply has no array at x"},
		{"a page is not JSON", `{"path":"x"}`, `<html>`, "the reply is not JSON, which rows.path needs"},
		{"items have a limit", `{"split":","}`, strings.Repeat("a,", maxItems+1), "the reply gives more than 1000 items; ask the source for fewer"},
		{"long text is cut", `{}`, strings.Repeat("长", maxText+5), strings.Repeat("长", maxText) + "…"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			items, err := parse[Recipe](t, fmt.Sprintf(`{"rows":%s,%s}`, tt.rows, fields)).Apply(tt.reply)
			var got []string
			for _, item := range items {
				got = append(got, item.Text)
			}
			if err != nil {
				got = append(got, err.Error())
			}
			if strings.Join(got, "|") != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestARunawayRegexIsStopped(t *testing.T) {
	recipe := Recipe{Fields: map[string]Field{"a": {Regex: `^(a|aa)+\1$`}}, Template: "{a}"}
	if _, err := recipe.Apply(strings.Repeat("a", 200) + "!"); !errors.Is(err, errSlowRegex) {
		t.Errorf("got %v, want %v", err, errSlowRegex)
	}
}

func TestWarningsNameWhatWouldStayEmpty(t *testing.T) {
	got := parse[Recipe](t, `{"fields":{"a":{"regex":"("},"b":{"index":0}},"template":"{a}{b}{c}","trendField":"d"}`).Warnings()
	if !slices.EqualFunc(got, []string{"field a is invalid", "{c}", `"d"`}, strings.Contains) {
		t.Errorf("got %q", got)
	}
}
