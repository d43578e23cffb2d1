// Package imports brings what two other agents, Talos and baize, have learnt into a home.
//
// It only reads their files, and replaces nothing of Kalo's. What it has brought
// in is listed in agent/imported.txt, and never comes again, even if it was
// since edited, moved or deleted. An item that cannot be imported holds up no other.
package imports

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"kalo/config"
	"kalo/internal/clip"
	"kalo/internal/fault"
	"kalo/internal/linefile"
	"kalo/internal/memories"
	"kalo/internal/skills"
)

// The agents whose data can be imported.
const (
	Talos = "talos"
	Baize = "baize"
)

// maxItems is far above what either agent can work with.
const maxItems = 100_000

// errPresent means that the home has the item, as after an import that was cut short.
var errPresent = errors.New("it is there already")

// Report is what an import did.
type Report struct {
	From string `json:"from"`
	// Added counts by sort: skills, memories, notes, prompts and reminders.
	Added map[string]int `json:"added"`
	// Known counts what an earlier import brought.
	Known int `json:"known"`
	// Skipped has a sentence for each item that was left out.
	Skipped []string `json:"skipped"`
	// Flagged names the skills that the model gets only once the user trusts them.
	Flagged []string `json:"flagged"`
}

// Importer writes to one home.
type Importer struct {
	Home   config.Home
	Skills *skills.Library
	// Now is in the user's zone.
	Now time.Time

	report Report
}

// item is one thing to import.
type item struct {
	sort, label string
	identity    string // the same in every import
	add         func() error
}

// Import reads an agent's folder. With no agent named, the folder's files tell.
func (im *Importer) Import(ctx context.Context, agent, path string) (Report, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Report{}, err
	}
	if !exists(path) {
		return Report{}, fault.NotFound.Errorf("there is no file or folder %s", path)
	}
	if agent = strings.ToLower(agent); agent == "" {
		if agent = Talos; baizeDatabase(path) != "" {
			agent = Baize
		}
	}
	im.report = Report{From: agent, Added: map[string]int{}, Skipped: []string{}, Flagged: []string{}}
	switch agent {
	case Talos:
		err = im.talos(ctx, path)
	case Baize:
		err = im.baize(ctx, path)
	default:
		err = fault.Invalid.Errorf("Kalo imports from talos and baize, and not from %q", agent)
	}
	return im.report, err
}

func (im *Importer) addAll(ctx context.Context, items []item) error {
	if len(items) > maxItems {
		return fault.TooLarge.Errorf("there are %d items, and one import takes at most %d", len(items), maxItems)
	}
	ledger := im.Home.Join("agent", "imported.txt")
	text, err := os.ReadFile(ledger)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	done := map[string]bool{}
	for key := range strings.FieldsSeq(strings.TrimPrefix(string(text), "\uFEFF")) {
		done[key] = true
	}
	var keys [][]byte
	for _, it := range items {
		if ctx.Err() != nil {
			break
		}
		key := im.report.From + "/" + it.sort + "/" + digest(it.identity)
		if done[key] {
			im.report.Known++
			continue
		}
		switch err := it.add(); {
		case errors.Is(err, errPresent):
			im.report.Known++
		case err != nil:
			im.skip(it.label, err)
			continue
		default:
			im.report.Added[it.sort]++
		}
		done[key], keys = true, append(keys, []byte(key))
	}
	if len(keys) == 0 {
		return ctx.Err()
	}
	return errors.Join(ctx.Err(), linefile.AppendMissing(ledger, keys))
}

func (im *Importer) skip(label string, why error) {
	im.report.Skipped = append(im.report.Skipped, fmt.Sprintf("%s: %v", label, why))
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// fileName is readable, and differs for items that start alike.
func fileName(title, identity string) string {
	return strings.TrimLeft(fmt.Sprintf("%.40s-%.8s", memories.SlugOf(title), digest(identity)), "-")
}

// titleOf returns the start of a text's first line.
func titleOf(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return clip.Runes(strings.TrimSpace(strings.TrimLeft(line, "# ")), 60)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
