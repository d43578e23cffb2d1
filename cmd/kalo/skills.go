package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kalo/actors/session"
	"kalo/internal/command"
	"kalo/internal/prompts"
	"kalo/internal/skills"
	"kalo/internal/toolspec"
)

func (a *app) wireSkills() {
	home := a.source.Home()
	library := skills.Open(home.Join(skillDir), home.Join("agent", "skill-trust.json"))
	saved := prompts.Library(home.Join("prompts"))
	a.skills = library
	a.overseeSkills()
	library.Register(a.methods)
	saved.Register(a.methods)
	a.commands.Add(library.Command(), saved.Command())
	a.tools.Add(toolspec.Fixed{library.Tool()})

	advise := func(heading string, text func(string, command.Values) string) {
		a.sessions.Advisers = append(a.sessions.Advisers, session.Adviser{
			Heading: heading,
			Advise:  func(workspace string, values command.Values) string { return a.mask(text(workspace, values)) },
		})
	}
	advise("Skills", library.Index)
	advise("The user's instructions for this session", saved.Chosen)
	advise("Skills that the user has loaded", library.Loaded)

	a.onStart = append(a.onStart, func() error {
		if err := library.Install(); err != nil {
			slog.Warn("the built-in skills were not installed", "cause", err)
		}
		return nil // Kalo works without them
	})
}

func skillsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "skills", Short: "List, import, restore and trust skills"}
	cmd.AddCommand(listSkillsCommand(), importSkillCommand(), restoreSkillsCommand(), trustSkillCommand())
	return cmd
}

func describeSkill(s skills.Skill) []string {
	lines := []string{fmt.Sprintf("%s\t%s\t%s\t%s", s.Name, s.Origin, s.Status, cmp.Or(s.Error, oneLine(s.Description)))}
	if !awaitsTrust(s) {
		return lines
	}
	for _, f := range s.Findings {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("  %s %s: %s", skills.Where(f), f.Reason, f.Text), ": "))
	}
	return append(lines, fmt.Sprintf("  Read it in %s. To allow it: kalo skills trust %q --hash %s", s.Path, s.Name, s.Hash))
}

func awaitsTrust(s skills.Skill) bool { return s.Status == skills.Flagged || s.Status == skills.Held }

func listSkillsCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:   "list",
		Short: "List your skills and those of the current directory",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			here, err := os.Getwd()
			if err != nil {
				return err
			}
			return callAndPrint(cmd, "skills.list", skills.ListSkills{Workspace: here}, func(catalog skills.SkillCatalog) (lines []string) {
				for _, s := range catalog.Skills {
					lines = append(lines, describeSkill(s)...)
				}
				return append(lines, catalog.Problems...)
			})
		},
	})
}

func importSkillCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:   "import ZIP|FOLDER",
		Short: "Copy a skill into the home",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			return callAndPrint(cmd, "skills.import", skills.ImportSkill{Path: path}, describeSkill)
		},
	})
}

func restoreSkillsCommand() *cobra.Command {
	var params skills.RestoreSkills
	cmd := &cobra.Command{
		Use:   "restore [NAME]",
		Short: "Bring back one built-in skill, or all",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			params.Name = strings.Join(args, "")
			return callAndPrint(cmd, "skills.restore", params, func(result skills.RestoredSkills) (lines []string) {
				for _, name := range result.Restored {
					lines = append(lines, name+"\trestored")
				}
				for _, name := range result.Kept {
					lines = append(lines, name+"\tkept, since it was edited; --force replaces it")
				}
				return lines
			})
		},
	}
	cmd.Flags().BoolVar(&params.Force, "force", false, "replace edited ones too, and move them to the trash")
	return withJSONFlag(cmd)
}

func trustSkillCommand() *cobra.Command {
	var params skills.TrustSkill
	cmd := &cobra.Command{
		Use:   "trust NAME",
		Short: "Show a flagged or held skill, and ask whether it may be used",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			params.Name = args[0]
			if params.Workspace, err = os.Getwd(); err != nil {
				return err
			}
			return withClient(cmd, func(c client) error {
				if params.Hash == "" {
					if params.Hash, err = reviewSkill(cmd, c, params.Ref); err != nil {
						return err
					}
				}
				return c.Call(cmd.Context(), "skills.trust", params, nil)
			})
		},
	}
	cmd.Flags().StringVar(&params.Hash, "hash", "", "trust it unasked, if this is its hash")
	return cmd
}

// reviewSkill returns the hash of a flagged or held skill, once the person has agreed to trust it.
func reviewSkill(cmd *cobra.Command, c client, ref skills.Ref) (string, error) {
	if !isTerminal(os.Stdin) {
		return "", errors.New("trust a skill at a terminal, or give --hash with the hash that kalo skills list shows")
	}
	var catalog skills.SkillCatalog
	if err := c.Call(cmd.Context(), "skills.list", skills.ListSkills{Workspace: ref.Workspace}, &catalog); err != nil {
		return "", err
	}
	i := slices.IndexFunc(catalog.Skills, func(s skills.Skill) bool {
		return awaitsTrust(s) && (strings.EqualFold(s.Name, ref.Name) || s.Path == ref.Name)
	})
	if i < 0 {
		return "", fmt.Errorf("no flagged or held skill is called %q; kalo skills list shows them", ref.Name)
	}
	cmd.PrintErrln(printable(strings.Join(describeSkill(catalog.Skills[i]), "\n")))
	answer, err := askLine(cmd.Context(), cmd, "Trust this skill as it is now? [y]es or [n]o: ")
	if err == nil && !slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		err = errors.New("the skill stays withheld")
	}
	return catalog.Skills[i].Hash, err
}
