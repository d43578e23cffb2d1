package macro

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/internal/market/source"
)

// MacroAppended is what became of a snapshot.
type MacroAppended struct {
	Date    string `json:"date"`
	Written bool   `json:"written"` // false on a day when the market has not opened
	Alert   string `json:"alert,omitempty"`
}

type sourceError struct {
	Source  string `json:"source"`
	Message string `json:"msg"`
}

// Append makes a snapshot the line of its day in Shanghai, if that is a trading day.
func (h History) Append(ctx context.Context, s MacroSnapshot) (MacroAppended, error) {
	result := MacroAppended{Date: s.day(), Alert: s.Alert()}
	err := h.Update(ctx, func(book *Book) {
		if result.Written = !s.marketClosed(book) && !s.isMorningAfter(book); result.Written {
			s.writeTo(book.day(result.Date))
		}
	})
	return result, err
}

// day lets an evening in Europe or America, which is the next morning in Shanghai, record the session just past.
func (s MacroSnapshot) day() string { return source.MarketDay(s.At).Format(time.DateOnly) }

// isMorningAfter reports whether the day has had its snapshot in good time, which a late one must not replace.
func (s MacroSnapshot) isMorningAfter(book *Book) bool {
	day := book.byDate[s.day()]
	return s.day() != source.Day(s.At) && day != nil && len(day.Values) > 0 && strings.HasPrefix(gjson.Get(day.text, "at").Str, day.Date)
}

// marketClosed goes by the date of the exchange's last session, and so needs no calendar of holidays.
func (s MacroSnapshot) marketClosed(book *Book) bool {
	today := s.day()
	for _, key := range []string{"sh_index", "limit_up_count"} {
		if v := s.Find(key); v.usable() && !v.Undated {
			return v.AsOf < today // it starts with the date, and unlike at survives latest.json
		}
	}
	if strings.HasSuffix(s.Find("limit_up_count").Reason, nothingToday) {
		return true // some share rises by its limit on every trading day
	}
	if len(s.Usable()) == 0 {
		return false // a line of nothing but errors claims no trading
	}
	if weekday := source.MarketDay(s.At).Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		return true
	}
	// Without a date, a holiday shows as the last day's turnover over again.
	earlier := slices.DeleteFunc(book.Observed(0), func(d *Day) bool { return d.Date >= today })
	turnover := s.Find("sh_turnover_wan")
	return turnover.Value != nil && len(earlier) > 0 && earlier[len(earlier)-1].Values[turnover.Key] == *turnover.Value
}

// writeTo replaces a day's values. One that was read earlier on the same day outlasts a failure now.
func (s MacroSnapshot) writeTo(day *Day) {
	asOf := map[string]string{}
	_ = json.Unmarshal(day.edit()["as_of"], &asOf) // older lines have none
	for _, v := range s.Values {
		switch {
		case v.Source == derived:
		case v.usable():
			day.setValue(v.Key, *v.Value)
		case !day.has(v.Key):
			day.set(v.Key, nil)
		}
	}
	day.derive(true)
	var errs []sourceError
	for _, check := range s.Sources {
		if !check.Failed() {
			asOf[check.Source] = check.AsOf
		}
		if check.Status != StatusOK {
			errs = append(errs, sourceError{check.Source, check.Error})
		}
	}
	if v := s.Find("us10y"); v.usable() {
		day.set("yield_date", v.at.Format(time.DateTime))
	} else if day.edit()["yield_date"] == nil {
		day.set("yield_date", nil)
	}
	day.set("as_of", asOf)
	day.set("at", s.At.Format("2006-01-02T15:04:05"))
	if delete(day.edit(), "errors"); len(errs) > 0 {
		day.set("errors", errs)
	}
}
