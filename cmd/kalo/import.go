package main

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"kalo/internal/calendar"
	"kalo/internal/imports"
	"kalo/internal/skills"
)

func importCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:   "import [talos|baize] FOLDER",
		Short: "Bring in Talos's skills and memory, or baize's knowledge, prompts and reminders",
		Args:  cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return runImport(cmd, "", args[0])
			}
			return runImport(cmd, args[0], args[1])
		},
	})
}

// runImport writes the files itself. A running server notices them as it does an edit by hand.
func runImport(cmd *cobra.Command, agent, path string) error {
	source, err := sourceOf(cmd)
	if err != nil {
		return err
	}
	settings, _ := source.Settings() // usable even beside an error
	zone, err := calendar.Zone(settings.Timezone)
	if err != nil {
		return err
	}
	home := source.Home()
	importer := &imports.Importer{
		Home: home, Now: time.Now().In(zone),
		Skills: skills.Open(home.Join(skillDir), home.Join("agent", "skill-trust.json")),
	}
	report, err := importer.Import(cmd.Context(), agent, path)
	if err != nil {
		return err
	}
	return printResult(cmd, report, describeImport(report)...)
}

func describeImport(r imports.Report) (lines []string) {
	for _, sort := range slices.Sorted(maps.Keys(r.Added)) {
		lines = append(lines, fmt.Sprintf("Added %s: %d", sort, r.Added[sort]))
	}
	if len(lines) == 0 {
		lines = append(lines, "Nothing was added.")
	}
	if r.Known > 0 {
		lines = append(lines, fmt.Sprintf("Imported before: %d", r.Known))
	}
	for _, name := range r.Flagged {
		lines = append(lines, "The scan flagged the skill "+name+"; read it under Settings → Skills before you trust it.")
	}
	for _, why := range r.Skipped {
		lines = append(lines, "Left out "+why)
	}
	return lines
}
