package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kalo/actors/schedule"
	"kalo/internal/market"
	"kalo/internal/toolspec"
)

func (a *app) wireMarket() {
	desk := market.New(a.source, time.Now, func() { a.system.Publish("market/", market.EventChanged, nil) })
	desk.Register(a.methods)
	a.tools.Add(toolspec.Fixed{market.Tool(a.methods)})
	a.problems = append(a.problems, desk.Problems)
	for name, text := range market.Skills() {
		a.skills.AddBuiltin(name, text)
	}
	a.schedules.Provide(schedule.BuiltIn{Replaces: market.IsAppend, Run: desk.Watch})
	if !a.serving() {
		return
	}
	a.onStart = append(a.onStart, func() error {
		err := desk.SeedWatch(func(dir string) error {
			return a.schedules.Seed(schedule.Schedule{
				ID: market.WatchID, Name: "Market snapshot 宏观快照", Kind: "watch",
				Cron: market.WatchCron, Timezone: market.WatchZone, Cwd: dir, Script: market.WatchScript,
			})
		})
		if err != nil {
			slog.Warn("the daily market watch was not added", "cause", err)
		}
		return nil // the next start tries again
	})
}

func marketCommand() *cobra.Command {
	group := func(name, short string) *cobra.Command {
		return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	}
	root := group("market", "Gather facts on markets, companies and their reports")
	root.PersistentFlags().Bool("json", false, "print one JSON value")
	groups := map[string]*cobra.Command{
		"macro":  group("macro", "Rates, currencies, commodities and indexes, and their history"),
		"filing": group("filing", "A company's periodic reports"),
		"stock":  group("stock", "A company's shares"),
	}
	for _, cmd := range groups {
		root.AddCommand(cmd)
	}
	for _, verb := range market.Verbs() {
		words := strings.Fields(verb.Name)
		cmd := &cobra.Command{Use: strings.TrimSpace(words[len(words)-1] + " " + verb.Arguments), Short: verb.Summary}
		if cmd.ValidArgsFunction = cobra.NoFileCompletions; strings.Contains(verb.Arguments, "SOURCE") {
			cmd.ValidArgsFunction = completeWith(marketSourceChoices)
		}
		request := verb.Bind(cmd.Flags())
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := verb.Fill(request, args); err != nil {
				return err
			}
			return marketView(verb.Method)(cmd, verb.Method, request)
		}
		cmp.Or(groups[words[0]], root).AddCommand(cmd)
	}
	groups["macro"].AddCommand(exportHistoryCommand(), importHistoryCommand())
	return root
}

// marketCall calls a method, and prints its result.
type marketCall func(cmd *cobra.Command, method string, params any) error

func marketView(method string) marketCall {
	return map[string]marketCall{
		"market.now":      shownBy(showSnapshot),
		"market.analyze":  shownBy(showAnalysis),
		"market.append":   appendSnapshot,
		"market.backfill": shownBy(showFilled),
		"market.filings":  shownBy(showFilings),
		"market.filing":   shownBy(showFiling),
		"market.read":     shownBy(showExcerpt),
		"market.metrics":  shownBy(showMetrics),
		"market.checkup":  shownBy(showCheckup),
		"market.doctor":   shownBy(showHealth),
		"market.probe":    shownBy(showProbe),
		"market.get":      shownBy(showReading),
		"market.source":   shownBy(showSource),
	}[method]
}

// shownBy prints a result as JSON or by show, whose error fails the command either way.
func shownBy[R any](show func(io.Writer, R) error) marketCall {
	return func(cmd *cobra.Command, method string, params any) error {
		var result R
		if err := callMarket(cmd, method, params, &result); err != nil {
			return errors.New(printable(err.Error()))
		}
		var text strings.Builder
		verdict := show(&text, result)
		if verdict != nil {
			verdict = errors.New(printable(verdict.Error()))
		}
		if wantsJSON(cmd) {
			return cmp.Or(printJSON(cmd, result), verdict)
		}
		fmt.Fprint(cmd.OutOrStdout(), printable(text.String()))
		return verdict
	}
}

func callMarket(cmd *cobra.Command, method string, params, result any) error {
	return withClient(cmd, func(c client) error { return c.Call(cmd.Context(), method, params, result) })
}
