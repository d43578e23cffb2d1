package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kalo/config"
	"kalo/internal/instance"
	"kalo/internal/service"
)

func serviceCommand() *cobra.Command {
	status := withJSONFlag(serviceVerb("status", "Say whether the service is installed and running", printServiceStatus))
	supervise := serviceVerb("supervise", "Run the server, and again after each crash", superviseServer)
	supervise.Hidden = true // it is what the Windows task runs

	cmd := &cobra.Command{
		Use:   "service",
		Short: "Have the system keep the server running",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		serviceVerb("install", "Start the server now, at each login and after a crash", installService),
		serviceVerb("uninstall", "Stop the server and remove the service; your files stay", uninstallService),
		status, supervise,
	)
	return cmd
}

func serviceVerb(name, short string, do func(*cobra.Command, *config.Source, *service.Service) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := sourceOf(cmd)
			if err != nil {
				return err
			}
			s, err := serviceOf(source.Home())
			if err != nil {
				return err
			}
			return do(cmd, source, s)
		},
	}
}

func serviceOf(home config.Home) (*service.Service, error) {
	program, err := installedProgram()
	if err != nil {
		return nil, err
	}
	env, _ := service.Inherited(os.Environ())
	return service.New(runtime.GOOS, service.Spec{Program: program, Home: string(home), Env: env})
}

func installService(cmd *cobra.Command, source *config.Source, s *service.Service) error {
	ctx, home := cmd.Context(), source.Home()
	advice, err := s.Install(ctx)
	if err != nil {
		return err
	}
	if advice != "" {
		cmd.PrintErrln(advice)
	}
	if lost := lostToService(source); len(lost) > 0 {
		cmd.PrintErrf("The service does not get these from your shell: %s. Enter keys in the app, and settings in config.yaml.\n", strings.Join(lost, ", "))
	}
	if err := stopServer(ctx, home); err != nil {
		return fmt.Errorf("the service is installed, but %w", err)
	}
	server, err := awaitServer(ctx, home, func() error { return s.Start(ctx) })
	if err != nil {
		return fmt.Errorf("the service is installed, but %w", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Kalo now runs as a service, at %s. Open it with: kalo open\n", server.URL)
	return nil
}

// lostToService names the settings and keys in this environment, which are not stored with a service.
func lostToService(source *config.Source) []string {
	env := os.Environ()
	_, lost := service.Inherited(env)
	public := source.ChildEnv(env)
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); value != "" && !slices.Contains(public, variable) {
			lost = append(lost, name)
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}

func uninstallService(cmd *cobra.Command, source *config.Source, s *service.Service) error {
	if !s.Installed() {
		fmt.Fprintf(cmd.OutOrStdout(), "No service is installed for %s.\n", source.Home())
		return nil
	}
	// Task Scheduler could only kill the server. One that will not stop is left to its manager.
	if err := stopServer(cmd.Context(), source.Home()); err != nil {
		cmd.PrintErrln("kalo:", err)
	}
	if err := s.Uninstall(cmd.Context()); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "The service is removed. Your files are still in %s.\n", source.Home())
	return nil
}

func printServiceStatus(cmd *cobra.Command, source *config.Source, s *service.Service) error {
	status := s.Status(cmd.Context())
	server, running := instance.Find(source.Home().Run())
	if wantsJSON(cmd) {
		return printJSON(cmd, struct {
			service.Status
			Running bool   `json:"running"`
			URL     string `json:"url,omitempty"`
			PID     int    `json:"pid,omitempty"`
		}{status, running, server.URL, server.PID})
	}
	out := cmd.OutOrStdout()
	if status.Installed {
		fmt.Fprintf(out, "Service: %s (%s, %s)\n", status.State, status.Manager, status.File)
	} else {
		fmt.Fprintln(out, "Service: not installed")
	}
	if running {
		fmt.Fprintf(out, "Server:  running at %s, pid %d\n", server.URL, server.PID)
	} else {
		fmt.Fprintln(out, "Server:  not running; kalo logs shows how the last one ended")
	}
	return nil
}

func superviseServer(cmd *cobra.Command, source *config.Source, _ *service.Service) error {
	service.Supervise(cmd.Context(), func() error {
		server := backgroundServer(source.Home())
		if err := server.Start(); err != nil {
			return err
		}
		defer context.AfterFunc(cmd.Context(), func() { _ = server.Process.Kill() })() // it may have ended already
		return server.Wait()
	})
	return nil
}
