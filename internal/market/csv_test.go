package market

import (
	"strings"
	"testing"
)

func (w *world) importCSV(text string, replace bool) (string, error) {
	return w.call("market.import", MarketImport{[]byte(text), replace})
}

func (w *world) exportCSV() string {
	export, err := w.export(w.t.Context(), struct{}{})
	if err != nil {
		w.t.Fatal(err)
	}
	return export.CSV
}

func TestAnExportHasNoFormulaAndComesBackWhole(t *testing.T) {
	w := newWorld(t)
	w.clock = w.clock.AddDate(1, 0, 0)
	w.write(daily, testdata(t, "daily.jsonl")+`{"date":"2026-09-14","=cmd()":-1,"at":" =1+1","yield_date":"@x","errors":[{"source":"-2+3","msg":"a;=b\n+c"}]}`)
	exported, analysis := w.exportCSV(), w.run("macro analyze --window 0")
	if !strings.HasPrefix(exported, "\uFEFFdate,'=cmd(),") || !strings.Contains(exported, "\n2026-09-14,-1,") || !strings.HasSuffix(exported, `,'@x,'=1+1,"'-2+3: a,=b +c"`+"\n") {
		t.Errorf("the export is:\n%s", exported)
	}
	w.write(daily, `{"date":"2026-09-14","other":1}`)
	result, err := w.importCSV(exported, false)
	w.want(result, "days", "3", "notes.0", "~was left out")
	if again := w.run("macro analyze --window 0"); err != nil || again != analysis {
		t.Errorf("after the round trip (%v) the analysis is\n%s, want\n%s", err, again, analysis)
	}
}

func TestBracketsAreAMinusAndAColumnCannotCloseTheExchange(t *testing.T) {
	w := newWorld(t)
	result, _ := w.importCSV("date,term_spread_us,closed\n2026-08-03,(0.25),1", false)
	w.want(result, "days", "1")
	w.want(w.line("2026-08-03"), "term_spread_us", "-0.25")
	w.want(w.run("macro analyze"), "samples", "1")
}

func TestImportReadsWhatSpreadsheetsSave(t *testing.T) {
	tests := []struct{ name, csv, problem string }{
		{"a title, other case and blank rows", "My data\r\n\r\n Date ,GOLD,Us10y\r\n,,\r\n2026/8/3, 4512.4 ,4.6%\r\n", ""},
		{"old Mac line ends, and a column of remarks", "date,gold,us10y,remarks\r2026-08-03,4512.4,4.6,checked\r", ""},
		{"full-width letters and digits, and a month by name", "ｄａｔｅ,gold,us10y\n3 Aug 2026,４５１２．４,4.6", ""},
		{"text among numbers", "date,gold,vix\n2026-08-03,1,1\n2026-08-04,#DIV/0!,1", "line 3: gold"},
		{"a header alone", "date,gold\n", "no numbers"},
		{"thousands", "日期,gold,us10y,vix\n2026年8月3日,\"4,512.40\",4.6,N/A", ""},
		{"semicolons and decimal commas", "date;gold;us10y\n2026-08-03 00:00:00;4512,4;4,6", ""},
		{"spaces between thousands", "date;gold;us10y\n2026-08-03;4\u202f512,4;4,6", ""},
		{"UTF-16 with tabs", "\xff\xfe" + strings.Join(strings.Split("date\tgold\tus10y\n20260803\t4512.4\t4.6\n", ""), "\x00") + "\x00", ""},
		{"a date that reads two ways", "date,gold\n2026-08-04,1\n03/08/2026,1", "line 3: \"03/08/2026\" may have the day or the month first"},
		{"dates that agree on no order", "date,gold\n13/1/2026,1\n1/14/2026,1", "line 3: \"1/14/2026\" is not a date"},
		{"a point among decimal commas", "date;gold;us10y\n2026-08-03;4.512;4,6", "decimals or thousands"},
		{"a Chinese header in GBK", "\xc8\xd5\xc6\xda,gold\n2026-08-03,1", "CSV UTF-8"},
		{"a comma that reads two ways", "date;gold\n2026-08-03;4,512", "decimals or thousands"},
		{"a formula", "date,gold\n2026-08-03,=1+1", "line 2: gold is \"=1+1\""},
		{"unquoted thousands", "date,gold\n2026-08-03,4,512.4", "it has 3 cells"},
		{"a day to come", "date,gold\n2026-08-21,1", "has not come yet"},
		{"a day twice", "date,gold\n2026-08-03,1\n2026-08-03,2", "also on an earlier line"},
		{"no header", "2026-08-03,1", "header"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			_, err := w.importCSV(tt.csv, false)
			if tt.problem == "" {
				w.want(strings.TrimSpace(w.read(daily)), "@this", `{"date":"2026-08-03","gold":4512.4,"us10y":4.6}`)
			} else if err == nil || !strings.Contains(err.Error(), tt.problem) || w.read(daily) != "" {
				t.Errorf("the error is %v and the history %q; want %q and none", err, w.read(daily), tt.problem)
			}
		})
	}
}

func TestAnExportComesBackFromExcelUnchanged(t *testing.T) {
	const history = `{"date":"2026-08-03","margin_balance":1342602446146,"silver":66.215}
{"date":"2026-08-13","margin_balance":1339874102593,"silver":1065.48}
`
	for country, csv := range map[string]string{
		"China":   "date,margin_balance,silver,errors\r\n2026/8/3,1.3426E+12,66.215,\xd6\xd8\xca\xd4\r\n2026/8/13,1.33987E+12,1065.48,\r\n",
		"America": "date,margin_balance,silver\r\n8/3/2026,1.3426E+12,66.215\r\n8/13/2026,1.33987E+12,1065.48\r\n",
		"Britain": "date,margin_balance,silver\r\n03/08/2026,1.34E+12,66.215\r\n13/08/2026,1.34E+12,1065.48\r\n",
		"Germany": "date;margin_balance;silver\r\n03.08.2026;1,3426E+12;66,215\r\n13.08.2026;1,33987E+12;1.065,48\r\n",
	} {
		t.Run(country, func(t *testing.T) {
			w := newWorld(t)
			w.write(daily, history)
			result, err := w.importCSV(csv, true)
			if w.want(result, "values", "0", "notes", "[]"); err != nil || w.read(daily) != history {
				t.Errorf("the error is %v, and the history:\n%s", err, w.read(daily))
			}
			w.write(daily, "")
			result, _ = w.importCSV(csv, false)
			w.want(result, "days", "2", "notes.0", "~2 values were rounded")
		})
	}
}

func TestImportReplacesOnlyWhenAsked(t *testing.T) {
	w := newWorld(t)
	w.write(daily, `{"date":"2026-08-03","gold":1000}`)
	const csv = "date,gold,copper,margin_balance\n2026-08-03,2000,500,801602446146"
	result, _ := w.importCSV(csv, false)
	w.want(result, "values", "1", "notes.0", "~--replace")
	w.want(w.line("2026-08-03"), "gold", "1000", "copper_gold_ratio", "0.5", "margin_balance", "")
	result, _ = w.importCSV(csv, true)
	w.want(result, "notes", "[]")
	w.want(w.line("2026-08-03"), "gold", "2000", "copper_gold_ratio", "0.25")
}
