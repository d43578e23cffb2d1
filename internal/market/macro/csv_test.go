package macro

import (
	"encoding/csv"
	"maps"
	"strings"
	"testing"

	"kalo/internal/extract"
)

func FuzzWhatIsImportedComesBackFromAnExport(f *testing.F) {
	for _, text := range []string{
		"date,gold,us10y\n2026-08-03,\"4,512.4\",-0.25%\n", "日期;gold\n13.8.2026;4 512,4\n", "Title\rdate\tbtc\r20260803\t1.3426E+12",
		"date,closed,gold\n2026-08-03,1,2", "date,nasdaq,gold\n2026-08-03,22484.07,1",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const today = "2026-08-20"
		imported, err := readTable([]byte(text), today)
		if err != nil {
			return
		}
		book, filled := parseBook(""), MacroFilled{}
		for date, values := range imported.days {
			filled.fill(book.day(date), values)
		}
		if filled.Values == 0 {
			return
		}
		saved, _ := book.render()
		exported := parseBook(saved).CSV()
		again, err := readTable([]byte(exported), today)
		if err != nil {
			t.Fatalf("%q was refused: %v", exported, err)
		}
		for _, day := range book.Days {
			if !maps.Equal(again.days[day.Date], day.Values) {
				t.Errorf("%s had %v, and came back with %v", day.Date, day.Values, again.days[day.Date])
			}
		}
	})
}

func FuzzAHistoryIsExportedWithoutFormulasAndSavedWithoutLoss(f *testing.F) {
	for _, text := range []string{
		`{"date":"2026-08-03","=a":-1,"at":" +1","errors":[{"source":"@","msg":"a;=b"}]}`, `{"Date": "2026/8/3", "oil": NaN}` + "\r\ntorn {", `[{"date":1}]`,
		`{"date":"2026-08-03","gold ":1}`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		book := parseBook(text)
		records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(book.CSV(), "\uFEFF"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, record := range records {
			for _, cell := range record {
				if _, number := extract.Number(cell); !number && strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
					t.Errorf("a cell is %q", cell)
				}
			}
		}
		for _, day := range book.Days {
			day.setValue("gold", 7)
		}
		saved, _ := book.render()
		again := parseBook(saved)
		if len(again.Days) != len(book.Days) || len(again.Skipped) != len(book.Skipped) {
			t.Fatalf("%q was saved as %q", text, saved)
		}
		for i, day := range book.Days {
			if !maps.Equal(again.Days[i].Values, day.Values) {
				t.Errorf("%v was saved as %q", day.Values, saved)
			}
		}
	})
}
