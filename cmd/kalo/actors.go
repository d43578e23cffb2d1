package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"kalo/actors"
)

func actorsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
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
				if asJSON {
					return printJSON(cmd, list)
				}
				return printTree(cmd.OutOrStdout(), list.Actors)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON value")
	return cmd
}

// printTree puts each actor under its owner, or else under its kind's supervisor.
func printTree(out io.Writer, infos []actors.Info) error {
	listed := map[actors.Path]bool{}
	for _, info := range infos {
		listed[info.Path] = true
	}
	owned, supervised := map[actors.Path][]actors.Info{}, map[string][]actors.Info{}
	for _, info := range infos {
		if listed[info.Owner] {
			owned[info.Owner] = append(owned[info.Owner], info)
		} else {
			supervised[info.Kind] = append(supervised[info.Kind], info)
		}
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	var branch func(infos []actors.Info, indent string)
	branch = func(infos []actors.Info, indent string) {
		for _, info := range infos {
			fmt.Fprintf(table, "%s%s\t%s\t%d\t%d\t%s\n", indent, info.Path, info.Status, info.Mailbox, info.Restarts, cmp.Or(oneLine(info.Failure), "-"))
			branch(owned[info.Path], indent+"  ")
		}
	}
	fmt.Fprintln(table, "kalo\tSTATUS\tMAILBOX\tRESTARTS\tLAST FAILURE")
	for _, kind := range slices.Sorted(maps.Keys(supervised)) {
		fmt.Fprintf(table, "  %s\t\t\t\t\n", kind)
		branch(supervised[kind], "    ")
	}
	return table.Flush()
}
