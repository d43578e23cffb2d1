package markettest

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// remembered is how many trading days of history a source has.
const remembered = 90

const noRows = `{"version":null,"result":null,"success":false,"message":"返回数据为空","code":9201}`

// Close is the made-up history: the close, on a date, of a series that moves about level.
func Close(level float64, date string) float64 {
	t, _ := time.Parse(time.DateOnly, date) // the replay writes its own dates
	day := float64(t.Unix() / 86400)
	return math.Round(level*(100+6*math.Sin(day/23+level)+2*math.Sin(day*1.7))) / 100
}

// days returns the last n trading days, from the oldest.
func (r *Replay) days(n int) (dates []string) {
	for t := r.Now; len(dates) < n; t = t.AddDate(0, 0, -1) {
		if date := t.Format(time.DateOnly); t.Weekday() != time.Saturday && t.Weekday() != time.Sunday && date != r.Holiday {
			dates = append(dates, date)
		}
	}
	slices.Reverse(dates)
	return dates
}

func (r *Replay) ago(days int) string { return r.Now.AddDate(0, 0, -days).Format(time.DateOnly) }

func each(dates []string, row func(date string) string) (rows []string) {
	for _, date := range dates {
		rows = append(rows, row(date))
	}
	return rows
}

func newestFirst(rows []string) []string {
	slices.Reverse(rows)
	return rows
}

func list(rows []string) string { return "[" + strings.Join(rows, ",") + "]" }

func pageOf(rows []string, number, size string) []string {
	n, _ := strconv.Atoi(number) // a bad number gives an empty page
	per, _ := strconv.Atoi(size)
	return rows[min(len(rows), max(0, n-1)*per):min(len(rows), n*per)]
}

// datacenter gives one page of rows, which are from the newest. Unless that order is asked for, it gives the other.
func datacenter(rows []string, order, number, size string) string {
	if order != "-1" {
		slices.Reverse(rows)
	}
	if rows = pageOf(rows, number, size); len(rows) == 0 {
		return noRows
	}
	return `{"result":{"pages":9,"data":` + list(rows) + `},"success":true,"message":"ok","code":0}`
}
