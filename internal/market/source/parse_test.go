package source

import (
	"slices"
	"strconv"
	"testing"
	"time"
)

// Whatever a host sends is rows or an error; it is never a silent nothing, unless it lists nothing.
func FuzzReplies(f *testing.F) {
	for _, reply := range []string{
		`v_whUSDX="310~x~USDX~98.63~0~20260820171200~98.8";`, `var hq_str_hf_GC="4512.4,,1,1,1,1,17:12:05,1,1,0,1,2,2026-08-20,x,0";`,
		`{"data":{"tc":1,"qdate":20260820,"pool":[{"zbc":2}]}}`, `{"data":{"klines":["2026-08-20,1,2,3,4,5,6,7"]}}`,
		`var _S=([{"date":"2026-08-20","close":"1e999"}]);`, `{"result":{"data":[]},"message":"ok"}`, `<html>[]</html>`, `][`,
	} {
		f.Add(reply)
	}
	catalog, err := BuiltIn()
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range catalog.Sources {
			for _, e := range slices.Concat(s.Endpoints, s.History) {
				reply, err := e.parse(text)
				if err == nil && len(reply.Rows) == 0 && e.None == "" && (e.Rows.Path == "" || reply.listed > 0) {
					t.Errorf("%s read nothing in %q, and gave no error", e.URL, text)
				}
				for _, row := range reply.Rows {
					if _, err := time.Parse(time.DateOnly, row.Date()); err != nil && row.Date() != "" {
						t.Errorf("%s gave the date %q for %q", e.URL, row.Date(), text)
					}
				}
			}
		}
	})
}

func FuzzATimeReadsAlikeInEverySpelling(f *testing.F) {
	f.Add(uint32(1787217125))
	f.Add(uint32(999999999)) // the last second whose milliseconds have 12 digits
	f.Fuzz(func(t *testing.T, seconds uint32) {
		want := time.Unix(int64(max(seconds, 9e8)), 0).In(Shanghai()) // the sources' stamps start in 1998
		for _, text := range []string{
			want.Format(time.DateTime), want.Format("2006/01/0215:04:05"), want.Format("20060102150405"),
			want.UTC().Format(time.RFC3339), strconv.FormatInt(want.UnixMilli(), 10),
		} {
			if got := parseTime(text, Shanghai()); !got.Equal(want) {
				t.Errorf("%s was read as %v", text, got)
			}
		}
	})
}
