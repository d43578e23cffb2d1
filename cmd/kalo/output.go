package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func withJSONFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("json", false, "print one JSON value")
	return cmd
}

func wantsJSON(cmd *cobra.Command) bool {
	asJSON, _ := cmd.Flags().GetBool("json") // false for a command without the flag
	return asJSON
}

// printResult shows a result as JSON if the flag asks for that, and otherwise its lines.
func printResult(cmd *cobra.Command, result any, lines ...string) error {
	if wantsJSON(cmd) {
		return printJSON(cmd, result)
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), printable(line)); err != nil {
			return err
		}
	}
	return nil
}

// callAndPrint calls a method, and prints its result as JSON or as describe puts it.
func callAndPrint[R any](cmd *cobra.Command, method string, params any, describe func(R) []string) error {
	return withClient(cmd, func(c client) error {
		var result R
		if err := c.Call(cmd.Context(), method, params, &result); err != nil {
			return err
		}
		return printResult(cmd, result, describe(result)...)
	})
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	if isTerminal(os.Stdout) {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}
