package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kalo/internal/market"
	"kalo/internal/market/source"
)

func showHealth(out io.Writer, h market.MarketHealth) error {
	table := factTable{{"SOURCE", "STATUS", "AS OF", "CHECKED", "NOTE"}}
	for _, s := range h.Sources {
		switch {
		case !s.Enabled:
			table.add(s.ID, "off")
		case s.Last == nil:
			table.add(s.ID, "not asked yet")
		default:
			table.add(s.ID, s.Last.Status, cmp.Or(strings.Replace(s.Last.AsOf, "T", " ", 1), "-"), s.Last.Checked.Local().Format(time.DateTime), s.Last.Error)
		}
	}
	table.write(out)
	if past := h.History; past.Days == 0 {
		fmt.Fprintln(out, "\nThere is no history yet; kalo market macro backfill fetches a year.")
	} else {
		fmt.Fprintf(out, "\n%s: %d days, from %s to %s. Weekdays missed since: %d.\n", past.File, past.Days, past.First, past.Last, past.Behind)
	}
	if h.Offline {
		fmt.Fprintln(out, "The offline setting is on: no source can be reached, and the daily watch is neither added nor run.")
	}
	if len(h.Problems) > 0 {
		return errors.New(strings.Join(h.Problems, "\n"))
	}
	return nil
}

func showProbe(out io.Writer, h market.MarketHealth) error {
	problems := showHealth(out, h)
	if !slices.ContainsFunc(h.Sources, func(s market.MarketSource) bool { return s.Last != nil && !s.Last.Failed() }) {
		return errors.New("no source gave a usable answer")
	}
	return problems
}

func showReading(out io.Writer, r market.MarketReading) error {
	if len(r.Values) > 0 {
		showValues(out, r.Values)
	}
	names := map[string]string{}
	for _, row := range r.Rows {
		maps.Copy(names, row)
	}
	if columns := slices.Sorted(maps.Keys(names)); len(columns) > 0 {
		table := factTable{columns}
		for _, row := range r.Rows {
			var cells []any
			for _, name := range columns {
				cells = append(cells, cmp.Or(row[name], "-"))
			}
			table.add(cells...)
		}
		table.write(out)
	}
	if r.Check.Failed() {
		return fmt.Errorf("%s: %s", r.Check.Source, r.Check.Error)
	} else if len(r.Values) == 0 {
		fmt.Fprintf(out, "Rows: %d of %d.\n", len(r.Rows), r.Total)
	}
	return nil
}

func showSource(out io.Writer, description json.RawMessage) error {
	var text bytes.Buffer
	err := json.Indent(&text, description, "", "  ")
	fmt.Fprintln(out, strings.ReplaceAll(text.String(), `\u0026`, "&"))
	return err
}

func marketSourceChoices(cmd *cobra.Command) (choices []cobra.Completion, err error) {
	if cmd.Flags().NArg() > 0 {
		return nil, nil
	}
	catalog, err := source.BuiltIn()
	for _, s := range catalog.Sources {
		choices = append(choices, s.ID)
	}
	return choices, err
}
