package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kalo/internal/atomicfile"
	"kalo/internal/market"
	"kalo/internal/market/macro"
	"kalo/internal/rpc"
)

// appendSnapshot is made for a watch, which alerts on whatever its script prints to stdout.
func appendSnapshot(cmd *cobra.Command, method string, params any) error {
	var alert string
	err := shownBy(func(out io.Writer, result macro.MacroAppended) error {
		if alert = result.Alert; alert != "" {
			fmt.Fprintln(out, alert)
		}
		return nil
	})(cmd, method, params)
	if err == nil && alert != "" {
		os.Exit(1) // an error would say it a second time
	}
	return err
}

func exportHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write the history as CSV",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var export market.MarketExport
			if err := callMarket(cmd, "market.export", rpc.Empty{}, &export); err != nil {
				return err
			}
			if len(args) == 1 {
				return atomicfile.Write(args[0], []byte(export.CSV), 0o600)
			}
			if wantsJSON(cmd) {
				return printJSON(cmd, export)
			}
			_, err := io.WriteString(cmd.OutOrStdout(), printable(export.CSV))
			return err
		},
	}
}

func importHistoryCommand() *cobra.Command {
	var params market.MarketImport
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Fill the history's gaps from a CSV file",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			if params.Data, err = io.ReadAll(io.LimitReader(file, macro.MaxCSV+1)); err != nil {
				return err
			}
			if err := shownBy(showFilled)(cmd, "market.import", params); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&params.Replace, "replace", false, "also replace the values that differ")
	return cmd
}

func showValues(out io.Writer, values []macro.MacroValue) {
	table := factTable{{"KEY", "VALUE", "UNIT", "AS OF", "SOURCE", "NOTE"}}
	for _, v := range values {
		note := v.Reason
		if v.Undated && note == "" {
			note = "undated; this is when it was read"
		}
		table.add(v.Key, v.Value, v.Unit, cmp.Or(strings.Replace(v.AsOf, "T", " ", 1), "-"), cmp.Or(v.Via, v.Source), note)
	}
	table.write(out)
}

func showSnapshot(out io.Writer, s macro.MacroSnapshot) error {
	if showValues(out, s.Values); len(s.Sources) > 0 && len(s.Usable()) == 0 {
		return errors.New(s.Alert())
	}
	return nil
}

func showAnalysis(out io.Writer, a macro.MacroAnalysis) error {
	if a.Warning != "" {
		fmt.Fprintln(out, a.Warning)
	}
	if a.Skipped > 0 {
		fmt.Fprintf(out, "Lines of the history that cannot be read: %d; kalo market doctor names the first.\n", a.Skipped)
	}
	if a.Samples == 0 {
		return nil
	}
	fmt.Fprintf(out, "%d days, to %s\n\n", a.Samples, a.AsOf)
	table := factTable{{"KEY", "VALUE", "PERCENTILE", "1 DAY", "5 DAYS", "20 DAYS", "60 DAYS", "CHANGE IN", "LOW", "HIGH", "SAMPLES", "AS OF"}}
	for i, row := range a.Rows {
		key, unit := factText(row[0]), "%"
		if slices.Contains(a.PointKeys, key) {
			unit = "points"
		}
		table.add(append(row, unit, a.Ranges[i][0], a.Ranges[i][1], a.Ranges[i][2], cmp.Or(a.Older[key], a.AsOf))...)
	}
	table.write(out)
	if len(a.TooFew) > 0 {
		fmt.Fprintf(out, "Too few samples to judge: %s\n", strings.Join(a.TooFew, ", "))
	}
	for _, d := range a.Divergences {
		fmt.Fprintf(out, "%s: %s over 5 days\n", d.Pair, d.State)
	}
	return nil
}

func showFilled(out io.Writer, f macro.MacroFilled) error {
	fmt.Fprintf(out, "Values written: %d. New days: %d.\n", f.Values, f.Days)
	for _, note := range f.Notes {
		fmt.Fprintln(out, note)
	}
	return nil
}
