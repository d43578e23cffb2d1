package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"kalo/config"
)

func rpcCommand() *cobra.Command {
	var types bool
	cmd := &cobra.Command{
		Use:   "rpc METHOD [JSON]",
		Short: "Call any RPC method, and print its result",
		Args:  cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if types {
				_, err := cmd.OutOrStdout().Write(typeScript())
				return err
			}
			if len(args) == 0 {
				return errors.New("name a method, as in: kalo rpc session.list")
			}
			return call(cmd, args[0], append(args, "{}")[1])
		},
	}
	cmd.Flags().BoolVar(&types, "types", false, "print every method and event as TypeScript")
	cmd.Flags().Bool("json", false, "accepted for symmetry: the result is always JSON")
	return cmd
}

func call(cmd *cobra.Command, method, text string) error {
	params := map[string]json.RawMessage{}
	if err := json.Unmarshal([]byte(text), &params); err != nil || params == nil {
		return fmt.Errorf("the parameters must be one JSON object, not %.80q", text)
	}
	return withClient(cmd, func(c client) error {
		if c.local != nil {
			params["unattended"] = json.RawMessage("true") // with no server, nobody could approve
		}
		var result json.RawMessage
		if err := c.Call(cmd.Context(), method, params, &result); err != nil {
			return err
		}
		return printJSON(cmd, result)
	})
}

// typeScript wires an app that is never started, and so touches no file.
func typeScript() []byte {
	a := &app{source: config.NewSource("", nil)}
	a.wire()
	return a.methods.TypeScript()
}
