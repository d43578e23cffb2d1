package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"kalo/actors/feed"
	"kalo/actors/tool/web"
	"kalo/internal/toolspec"
)

func (a *app) wireFeeds() {
	feeds := feed.New(a.system, a.source.Home(), a.source.HTTPClient().Transport)
	feeds.Notes = a.notes
	feeds.Register(a.methods)
	a.tools.Add(toolspec.Fixed{feeds.Tool(web.Guarded(a.settings))})
	a.kinds = append(a.kinds, feeds.Kind())
	a.problems = append(a.problems, feeds.Problems)
	if a.serving() {
		a.onStart, a.onStop = append(a.onStart, feeds.Start), append(a.onStop, feeds.Close)
	}
}

func feedCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "feed", Short: "Try out a feed"}
	cmd.AddCommand(withJSONFlag(&cobra.Command{
		Use:   "test FILE",
		Short: "Fetch the feed in a file once, and print its items",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return testFeed(cmd, args[0]) },
	}))
	return cmd
}

func testFeed(cmd *cobra.Command, path string) error {
	source, err := sourceOf(cmd)
	if _, missing := os.Stat(path); cmp.Or(err, missing) != nil {
		return cmp.Or(err, missing)
	}
	preview, err := feed.New(nil, source.Home(), source.HTTPClient().Transport).Test(cmd.Context(), path)
	if err != nil {
		return err
	}
	for _, warning := range preview.Warnings {
		cmd.PrintErrln("warning:", printable(warning))
	}
	if wantsJSON(cmd) {
		err = printJSON(cmd, preview.Snapshot)
	} else {
		for _, item := range preview.Snapshot.Items {
			fmt.Fprintln(cmd.OutOrStdout(), printable(item.Text))
		}
	}
	if !preview.Snapshot.OK {
		return fmt.Errorf("%s: %s", path, printable(preview.Snapshot.Error))
	}
	return err
}
