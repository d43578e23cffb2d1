package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"kalo/config"
	"kalo/internal/backup"
	"kalo/internal/instance"
	"kalo/internal/rpc"
	"kalo/persistence"
)

func (a *app) wireBackup() {
	backups := &backup.Service{Source: a.source, Version: version, Flush: a.system.Flush}
	backups.Register(a.methods)
	a.routes[backup.Route] = backups
	a.problems = append(a.problems, backups.Problems)
}

func backupCommand() *cobra.Command {
	var secrets bool
	cmd := withJSONFlag(&cobra.Command{
		Use:   "backup FILE",
		Short: "Write the home's files to a zip archive, also while serving",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return runBackup(cmd, args[0], secrets) },
	})
	cmd.Flags().BoolVar(&secrets, "secrets", false, "include keys, channel accounts and other secrets, unencrypted")
	return cmd
}

func runBackup(cmd *cobra.Command, file string, secrets bool) error {
	source, err := sourceOf(cmd)
	if err != nil {
		return err
	}
	if file, err = filepath.Abs(file); err != nil {
		return err
	}
	pending, err := unwrittenLines(cmd, source.Home())
	if err != nil {
		cmd.PrintErrln("kalo: the last lines of a conversation may be missing:", err)
	}
	m, err := backup.Save(cmd.Context(), file, backup.Options{Source: source, Version: version, Secrets: secrets, Pending: pending})
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printJSON(cmd, m)
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Saved %d files (%s) in the zip archive %s\n", m.Files, backup.Size(m.Bytes), file)
	if secrets {
		fmt.Fprintln(out, "It holds your keys, so keep it private.")
	}
	for _, omission := range m.Withheld {
		fmt.Fprintln(out, "Left out without --secrets:", printable(omission.String()))
	}
	for _, omission := range m.Skipped {
		fmt.Fprintln(out, "Left out:", printable(omission.String()))
	}
	return nil
}

// unwrittenLines has a running server write its committed lines, or reads those that a killed one left.
func unwrittenLines(cmd *cobra.Command, home config.Home) (map[string][][]byte, error) {
	if server, ok := instance.Find(home.Run()); ok {
		return nil, rpc.Remote(server.URL, server.Token).Call(cmd.Context(), "backup.flush", nil, nil)
	}
	return persistence.PendingLines(home.State())
}

func restoreCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:   "restore FILE",
		Short: "Unpack a backup into an empty home; nothing that was under way runs again",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return runRestore(cmd, args[0]) },
	})
}

func runRestore(cmd *cobra.Command, file string) error {
	source, err := sourceOf(cmd)
	if err != nil {
		return err
	}
	free, err := persistence.FreeBytes(string(source.Home()))
	if err != nil {
		return err
	}
	restored, err := backup.Restore(cmd.Context(), file, source.Home(), free)
	if err != nil {
		return err
	}
	if err := skillOversight(source.Home()).MarkAll(); err != nil {
		return fmt.Errorf("the files were restored, but look over their skills, which could not be marked for review: %w", err)
	}
	if wantsJSON(cmd) {
		return printJSON(cmd, restored)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Restored %d files to %s\n", restored.Files, source.Home())
	if advice := restored.Advice(); advice != "" {
		fmt.Fprintf(cmd.OutOrStdout(), "\n%s\n", printable(advice))
	}
	return nil
}
