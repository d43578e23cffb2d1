package main

import (
	"cmp"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"kalo/editor"
)

func acpCommand() *cobra.Command {
	var mode, model string
	cmd := &cobra.Command{
		Use:   "acp",
		Short: "Be an editor's agent, over the Agent Client Protocol on stdio",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Otherwise a write to an editor that has gone ends the process before its turns are stopped.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return withClient(cmd, func(c client) error {
				editor.Serve(cmd.Context(), c, cmd.InOrStdin(), cmd.OutOrStdout(), editor.Options{
					Version: version, Env: os.Environ(),
					Mode: cmp.Or(mode, os.Getenv("KALO_MODE")), Model: cmp.Or(model, os.Getenv("KALO_MODEL")),
				})
				return nil
			})
		},
	}
	cmd.Flags().StringVar(&mode, "mode", "", "for new sessions: plan, default, acceptEdits or bypass")
	cmd.Flags().StringVar(&model, "model", "", "for new sessions, as provider/model")
	return cmd
}
