package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"kalo/actors"
)

func actorsCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:   "actors [PREFIX]",
		Short: "Print the tree of actors",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withClient(cmd, func(c client) error {
				if c.local != nil {
					cmd.PrintErrln("No server is running, so there are no actors.")
				}
				var list actors.ActorList
				if err := c.Call(cmd.Context(), "actors.list", actors.ListParams{Prefix: strings.Join(args, "")}, &list); err != nil {
					return err
				}
				if wantsJSON(cmd) {
					return printJSON(cmd, list)
				}
				return printTree(cmd.OutOrStdout(), list.Actors)
			})
		},
	})
}

func printTree(out io.Writer, infos []actors.Info) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "kalo\tSTATUS\tMAILBOX\tRESTARTS\tLAST FAILURE")
	for _, branch := range actors.Arrange(infos) {
		fmt.Fprintf(table, "  %s\t\t\t\t\n", branch.Kind)
		for _, row := range branch.Rows {
			fmt.Fprintf(table, "%s%s\t%s\t%d\t%d\t%s\n", strings.Repeat("  ", row.Depth+2), printable(string(row.Path)),
				row.Status, row.Mailbox, row.Restarts, cmp.Or(oneLine(row.Failure), "-"))
		}
	}
	return table.Flush()
}
