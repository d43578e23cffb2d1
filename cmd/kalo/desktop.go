package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"kalo/actors/screentrace"
	"kalo/internal/rpc"
	"kalo/internal/sandbox"
)

func (a *app) wireDesktop() {
	v := screentrace.New(a.sessions, a.notes, a.serving())
	v.Register(a.methods)
	a.tools.Add(v)
	a.kinds = append(a.kinds, v.Kind())
	a.problems = append(a.problems, v.Problems)
	if a.serving() {
		a.onStart = append(a.onStart, func() error {
			a.onStop = append(a.onStop, v.Watch())
			return nil
		})
	}
}

func screentraceCommand() *cobra.Command {
	verb := func(use, short, method string, params func() any) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			return callAndPrint(cmd, method, params(), describeTrace)
		}}
	}
	var model string
	var minutes int
	on := verb("on", "Capture the screen whenever the server runs", "screentrace.configure", func() any {
		change := screentrace.TraceChange{Enabled: new(true)}
		if model != "" {
			change.Model = &model
		}
		return change
	})
	on.Flags().StringVar(&model, "vision", "", "the `provider/model` that captures are sent to")
	pause := verb("pause", "Stop capturing for a while", "screentrace.pause", func() any { return screentrace.TracePause{Minutes: minutes} })
	pause.Flags().IntVar(&minutes, "minutes", 60, "how long")

	cmd := verb("screentrace", "Show or switch the timeline of your screen", "screentrace.status", func() any { return rpc.Empty{} })
	cmd.PersistentFlags().Bool("json", false, "print one JSON value")
	cmd.AddCommand(on, pause, screentraceDeleteCommand(),
		verb("off", "Stop capturing", "screentrace.configure", func() any { return screentrace.TraceChange{Enabled: new(false)} }),
		verb("resume", "End a pause", "screentrace.pause", func() any { return screentrace.TracePause{} }),
	)
	for _, sub := range cmd.Commands() {
		sub.PreRunE = func(*cobra.Command, []string) error {
			if sandbox.Inside() {
				return errors.New("only the user may switch ScreenTrace; ask them to do it")
			}
			return nil
		}
	}
	return cmd
}

func screentraceDeleteCommand() *cobra.Command {
	var what screentrace.TraceDeletion
	var last time.Duration
	cmd := &cobra.Command{Use: "delete", Short: "Delete captures and their digests, for good", Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !what.All {
			what.Since = time.Now().Add(-last)
		}
		return callAndPrint(cmd, "screentrace.delete", what, func(deleted screentrace.TraceDeleted) []string {
			return []string{fmt.Sprintf("Captures deleted: %d. Digests that are already in your notes stay there.", deleted.Frames)}
		})
	}
	cmd.Flags().BoolVar(&what.All, "all", false, "every capture")
	cmd.Flags().DurationVar(&last, "last", 0, "those of the last `15m`, 2h and so on")
	cmd.MarkFlagsOneRequired("all", "last")
	cmd.MarkFlagsMutuallyExclusive("all", "last")
	return cmd
}

func describeTrace(s screentrace.TraceStatus) []string {
	lines := []string{"ScreenTrace is " + s.State + "."}
	if s.State == "paused" {
		lines[0] = "ScreenTrace is paused until " + s.Settings.PausedUntil.Local().Format(time.DateTime) + "."
	}
	if p := s.Progress; s.State != "off" {
		lines = append(lines,
			fmt.Sprintf("Captures, every %d s while the server runs: %d stored, %d duplicates, %d excluded.", s.Settings.EverySeconds, p.Stored, p.Duplicates, p.Excluded),
			fmt.Sprintf("Model: %s; %d of %d calls in the last hour.", cmp.Or(s.Settings.Model, "none"), s.Calls, s.Settings.CallsPerHour))
	}
	for _, trouble := range []string{s.Problem, cmp.Or(s.Unavailable, s.Progress.CaptureFailure), s.Progress.ModelFailure, s.Progress.SweepFailure} {
		if trouble != "" {
			lines = append(lines, trouble)
		}
	}
	return lines
}
