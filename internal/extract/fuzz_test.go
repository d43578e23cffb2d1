package extract

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzCompactKeepsTheValue(f *testing.F) {
	for _, text := range []string{`{"a": [1.50, -0.0, 1e999, "\u00e9\n\""], "b": null}`, ` [ 12345678901234567890 , true ] `, `["\ud800"]`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want, got any
		if json.Unmarshal([]byte(text), &want) != nil || !utf8.ValidString(text) || strings.Contains(strings.ToLower(text), `\ud`) {
			return // decoders differ over half a character
		}
		if short := compact(text); json.Unmarshal([]byte(short), &got) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s became %s", text, short)
		}
	})
}

func FuzzAFormattedNumberIsNearAndHasItsTrend(f *testing.F) {
	f.Add(0.125, 2)
	f.Add(-1.005, 2)
	f.Add(1e21, 9)
	f.Fuzz(func(t *testing.T, x float64, digits int) {
		if !finite(x) {
			return
		}
		text := Field{Digits: &digits, Plus: true}.Format(shortest(x))
		got, ok := Number(text)
		if half := math.Pow10(-min(max(digits, 0), maxDigits)) / 2; !ok || math.Abs(got-x) > half+math.Abs(x)*1e-15 {
			t.Errorf("%v to %d digits is %s", x, digits, text)
		}
		if trend := TrendOf(text); math.Abs(x) < 1e21 && ((trend == Up) != (got > 0) || (trend == Down) != (got < 0)) {
			t.Errorf("the trend of %s is %q", text, trend)
		}
	})
}

func FuzzAnItemIsOneShortLine(f *testing.F) {
	f.Add(`{"list":[{"a":"x\ny"},[1,2]]}`, "list", "a")
	f.Add("a,b;\r\n"+strings.Repeat("长", 3000), "", `([^,]+)$`)
	f.Add(`[[{"#":1}]]`, ".", "0.#")
	f.Fuzz(func(t *testing.T, reply, rows, how string) {
		fields := map[string]Field{"p": {Path: how}, "r": {Regex: how}, "i": {Index: new(1), Sep: how}}
		items, _ := Recipe{Rows: Rows{Path: rows}, Fields: fields, Template: "{p} {r} {i}"}.Apply(reply) // an error gives none
		for _, item := range items {
			if item.Text == "" || strings.ContainsAny(item.Text, "\r\n") || utf8.RuneCountInString(item.Text) > maxText+1 {
				t.Errorf("an item is %q", item.Text)
			}
		}
	})
}
