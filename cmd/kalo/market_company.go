package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"kalo/internal/market"
	"kalo/internal/market/stock"
)

func showFilings(out io.Writer, list market.FilingList) error {
	table := factTable{{"PUBLISHED", "YEAR", "TYPE", "KB", "TITLE"}}
	for _, f := range list.Filings {
		table.add(f.Date, f.Year, f.Type, f.SizeKB, f.Title)
	}
	table.write(out)
	return nil
}

func showFiling(out io.Writer, f stock.FilingFiles) error {
	fmt.Fprintf(out, "%s %d %s: %d pages, %d characters\n%s\n%s\n", f.Code, f.Year, f.Type, f.Pages, f.Characters, f.PDF, f.Text)
	return nil
}

func showExcerpt(out io.Writer, e stock.FilingExcerpt) error {
	for _, p := range e.Passages {
		fmt.Fprintf(out, "--- p.%d ---\n%s\n", p.Page, p.Text)
	}
	if len(e.Passages) == 0 {
		fmt.Fprintln(out, "No page of", e.Report.Text, "has that.")
	} else if len(e.MorePages) > 0 {
		fmt.Fprintln(out, "Also on pages", e.MorePages)
	}
	return nil
}

func showMetrics(out io.Writer, m stock.FilingMetrics) error {
	fmt.Fprintf(out, "%s, from %s. _yi is 100 million CNY.\n", m.Code, m.Source)
	var table factTable
	section := func(title string, group func(stock.FilingPeriod) map[string]*float64) {
		heading := []any{title}
		for _, p := range m.Data {
			heading = append(heading, p.Period)
		}
		table.add()
		table.add(heading...)
		for _, metric := range stock.Metrics() {
			if _, ok := group(m.Data[0])[metric.Key]; ok {
				row := []any{metric.Key}
				for _, p := range m.Data {
					row = append(row, group(p)[metric.Key])
				}
				table.add(row...)
			}
		}
	}
	section("YEAR TO DATE", func(p stock.FilingPeriod) map[string]*float64 { return p.Cumulative })
	section("THE QUARTER ALONE", func(p stock.FilingPeriod) map[string]*float64 { return p.Quarter })
	section("AT THE END", func(p stock.FilingPeriod) map[string]*float64 { return p.AtEnd })
	table.write(out)
	return nil
}

func showCheckup(out io.Writer, c stock.StockCheckup) error {
	fmt.Fprintf(out, "%s %s, as of %s; %d daily bars, to %s\n", c.Code, c.Name, c.AsOf, c.Bars, cmp.Or(c.LastBar, "-"))
	if c.Unfinished {
		fmt.Fprintln(out, "The last bar is unfinished.")
	}
	if c.Warning != "" {
		fmt.Fprintln(out, c.Warning)
	}
	showFacts(out, "QUOTE", c.Quote)
	showFacts(out, "RISKS", c.Risk)
	showFacts(out, "HEALTH", c.Health)
	showFacts(out, "CATALYSTS", c.Catalyst)
	showFacts(out, "SOURCES", c.Sources)
	if len(c.Errors) > 0 {
		fmt.Fprintf(out, "\nNOT FETCHED\n%s\n", strings.Join(c.Errors, "\n"))
	}
	return nil
}

func showFacts(out io.Writer, title string, facts stock.Facts) {
	var table factTable
	for _, key := range slices.Sorted(maps.Keys(facts)) {
		items, isList := facts[key].([]any)
		if !isList {
			items = []any{facts[key]}
		} else if len(items) == 0 {
			items = []any{"none"}
		}
		for _, item := range items {
			table.add(key, item)
			key = ""
		}
	}
	fmt.Fprintf(out, "\n%s\n", title)
	table.write(out)
}
