package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"kalo/config"
	"kalo/internal/logfile"
	"kalo/internal/mask"
)

// serverLog writes to the log's file alone, for what the terminal is told in
// other words. Only a server has such a file.
var serverLog = slog.New(slog.DiscardHandler)

func logDir(home config.Home) string { return home.Join("logs") }

// startLog sends all that is logged to the home's log, as well as to stderr.
// The file stays open, for the error that ends the process.
func startLog(source *config.Source, token string) {
	hide := func(text string) string { return mask.Text(text, secretsOf(source, token)) }
	file := logfile.Handler(logfile.Open(logDir(source.Home())), hide)
	serverLog = slog.New(file)
	slog.SetDefault(slog.New(slog.NewMultiHandler(file, logfile.Handler(os.Stderr, hide))))

	switch report, err := logfile.CatchCrash(filepath.Join(source.Home().Run(), "crash.txt")); {
	case err != nil:
		serverLog.Warn("a crash would not be recorded", "cause", err)
	case report != "":
		serverLog.Error("the last server crashed", "report", report)
	}
}

func logsCommand() *cobra.Command {
	var count int
	cmd := &cobra.Command{
		Use:   "logs",
		Short: "Print the end of the server's log",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if count < 1 {
				return errors.New("--lines must be 1 or more")
			}
			source, err := sourceOf(cmd)
			if err != nil {
				return err
			}
			lines, err := logfile.Tail(logDir(source.Home()), count)
			if err != nil {
				return err
			}
			if len(lines) == 0 {
				cmd.PrintErrln("The log is empty: no server has run on this home.")
			}
			for _, line := range lines {
				fmt.Fprintln(cmd.OutOrStdout(), line)
			}
			return nil
		},
	}
	cmd.Flags().IntVarP(&count, "lines", "n", 50, "how many lines to print")
	return cmd
}
