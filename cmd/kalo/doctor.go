package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kalo/internal/backup"
	"kalo/internal/doctor"
	"kalo/internal/instance"
	"kalo/internal/rpc"
	"kalo/internal/sandbox"
	"kalo/persistence"
)

func doctorCommand() *cobra.Command {
	cmd := withJSONFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Check this installation, with no key or network, and say how to fix each fault",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd) },
	})
	cmd.AddCommand(&cobra.Command{
		Use:    "turn",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(cmd *cobra.Command, _ []string) error { return rehearse(cmd.Context()) },
	})
	return cmd
}

func runDoctor(cmd *cobra.Command) error {
	source, err := sourceOf(cmd)
	if err != nil {
		return err
	}
	// The features are wired and never started, so they only read their files.
	store, err := persistence.Open(persistence.Options{Dir: source.Home().State(), Memory: persistence.NewScratch(), Fatal: exit})
	if err != nil {
		return err
	}
	defer store.Close()
	a := &app{source: source, store: store}
	a.wire()
	report := a.examine(cmd.Context())
	if wantsJSON(cmd) {
		err = printJSON(cmd, report)
	} else {
		_, err = fmt.Fprint(cmd.OutOrStdout(), printable(report.String()))
	}
	if i := slices.IndexFunc(report.Findings, func(f doctor.DoctorFinding) bool { return f.Verdict == doctor.Fault }); i >= 0 {
		return fmt.Errorf("the doctor found a fault: %s", printable(report.Findings[i].Detail))
	}
	return err
}

func (a *app) wireDoctor() {
	rpc.Method(a.methods, "doctor.check", func(ctx context.Context, _ rpc.Empty) (doctor.DoctorReport, error) {
		return a.examine(ctx), nil
	})
}

func (a *app) examine(ctx context.Context) doctor.DoctorReport {
	home := a.source.Home()
	var problems []string
	for _, of := range a.problems {
		problems = append(problems, of()...)
	}
	// These are about no broken file.
	others := append(a.system.Problems(), a.setAside, backup.Notice(home))
	problems = slices.DeleteFunc(problems, func(p string) bool { return slices.Contains(others, p) })
	var storeErr error
	if _, running := instance.Find(home.Run()); !running { // else it was verified at start, and its failure ends the server
		storeErr = persistence.Verify(home.State())
	}
	findings := slices.Concat(
		doctor.Home(a.source),
		doctor.Settings(a.source),
		doctor.Files(problems),
		doctor.Store(home, storeErr, errors.Is(storeErr, persistence.ErrDamaged)),
		[]doctor.DoctorFinding{
			doctor.Sandbox(sandbox.Probe()),
			doctor.Port(ctx, a.source),
			doctor.Disk(persistence.FreeBytes(string(home))),
			doctor.Turn(a.rehearseApart(ctx)),
		},
	)
	for i, f := range findings {
		findings[i].Detail = a.mask(f.Detail)
	}
	return doctor.Sum(findings...)
}

// rehearseApart gives the turn a process of its own, which has none of the
// user's settings, and whose crash is one more finding.
func (a *app) rehearseApart(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.CommandContext(ctx, self, "doctor", "turn")
	child.Env = slices.DeleteFunc(a.source.ChildEnv(os.Environ()), func(v string) bool { return strings.HasPrefix(v, "KALO_") })
	output, err := child.CombinedOutput()
	if err != nil {
		return fmt.Errorf("A turn failed (%w): %s", err, oneLine(string(output)))
	}
	return nil
}
