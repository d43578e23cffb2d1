package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kalo/actors/tool/custom"
	"kalo/internal/rpc"
)

func toolsCommand() *cobra.Command {
	list := withJSONFlag(&cobra.Command{
		Use:   "list",
		Short: "List the tools that the model has made, and those in quarantine",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return callAndPrint(cmd, "tools.custom", rpc.Empty{}, describeMadeTools)
		},
	})

	var hash string
	approve := &cobra.Command{
		Use:   "approve [NAME...]",
		Short: "Show each tool in quarantine, and ask whether it may run",
		RunE: func(cmd *cobra.Command, names []string) error {
			return withMadeTools(cmd, func(c client, listing custom.Listing) error {
				return approveTools(cmd, c, listing.Tools, names, hash)
			})
		},
	}
	approve.Flags().StringVar(&hash, "hash", "", "approve the one named tool unasked, if this is its hash")

	cmd := &cobra.Command{Use: "tools", Short: "Review the tools that the model has made"}
	cmd.AddCommand(list, approve)
	return cmd
}

func describeMadeTools(listing custom.Listing) (lines []string) {
	for _, t := range listing.Tools {
		state := "approved"
		if !t.Approved {
			state = "quarantined: " + t.Reason
		}
		lines = append(lines, t.Name+"\t"+t.Hash+"\t"+state)
	}
	return lines
}

func withMadeTools(cmd *cobra.Command, use func(client, custom.Listing) error) error {
	return withClient(cmd, func(c client) error {
		var listing custom.Listing
		if err := c.Call(cmd.Context(), "tools.custom", rpc.Empty{}, &listing); err != nil {
			return err
		}
		return use(c, listing)
	})
}

func approveTools(cmd *cobra.Command, c client, tools []custom.Status, names []string, hash string) error {
	approve := func(name, hash string) error {
		return c.Call(cmd.Context(), "tools.approve", custom.ApproveParams{Name: name, Hash: hash}, nil)
	}
	switch {
	case hash != "" && len(names) == 1:
		return approve(names[0], hash)
	case hash != "" || !isTerminal(os.Stdin):
		return errors.New("approve at a terminal, or name one tool and give --hash with the hash that kalo tools list shows")
	}
	for _, name := range names {
		if !slices.ContainsFunc(tools, func(t custom.Status) bool { return t.Name == name }) {
			return fmt.Errorf("there is no tool called %q; kalo tools list shows them", name)
		}
	}
	for _, t := range tools {
		if t.Approved || len(names) > 0 && !slices.Contains(names, t.Name) {
			continue
		}
		cmd.PrintErrln(printable(fmt.Sprintf("\n%s (%s)\n%s\nUses the network: %t\n\n%s\n", t.File, t.Reason, t.Description, t.Network, t.Code)))
		answer, err := askLine(cmd.Context(), cmd, "Let this code run? [y]es or [n]o: ")
		if err == nil && slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
			err = approve(t.Name, t.Hash)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
