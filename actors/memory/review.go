package memory

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
	"kalo/internal/memories"
)

const maxWaiting = 200

// What a proposal changes.
const (
	kindMemory = "memory"
	kindSkill  = "skill"
	kindDrop   = "drop" // it only removes skills
)

const reasonExposed = "the conversation held text from a page, a file or a tool"

// MemoryProposal is a change that a model has asked for.
type MemoryProposal struct {
	ID      string   `json:"id"`
	Kind    string   `json:"kind"`  // memory, skill or drop
	Name    string   `json:"name"`  // the memory's slug, or the skill's name
	Title   string   `json:"title"` // of a skill, its description
	Content string   `json:"content"`
	Tags    []string `json:"tags,omitempty"`
	// Base is the version, and Before the text, of what it replaces.
	Base   string `json:"base,omitempty"`
	Before string `json:"before,omitempty"`
	// Removes has the hash of each skill that goes, by name.
	Removes map[string]string `json:"removes,omitempty"`
	Source  string            `json:"source"`
	Reason  string            `json:"reason"` // why it needs a review; empty if it does not
	Time    time.Time         `json:"time"`
}

func (p MemoryProposal) label() string {
	if p.Kind == kindDrop {
		return "the removal of the skill " + p.Name
	}
	label := "the " + p.Kind + " " + p.Name
	if len(p.Removes) > 0 {
		label += ", in place of " + strings.Join(slices.Sorted(maps.Keys(p.Removes)), " and ")
	}
	return label
}

func suspicion(p MemoryProposal) string {
	if why := memories.Suspicion(p.Title + "\n" + strings.Join(p.Tags, " ") + "\n" + p.Content); why != "" {
		return "the scan says that it " + why
	}
	return ""
}

// queue is the folder of proposals that wait for a person. Nothing in it reaches a model.
type queue struct {
	dir string
	mu  sync.Mutex
}

func (q *queue) path(id string) string { return filepath.Join(q.dir, id+".json") }

// add names a proposal by what it says, so that a repeat adds nothing and an approval covers only that text.
func (q *queue) add(p MemoryProposal, now time.Time) (MemoryProposal, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	sum := sha256.Sum256([]byte(jsonfile.Encode([]any{p.Kind, p.Name, p.Title, p.Content, p.Tags, p.Base, p.Removes})))
	p.ID, p.Time = fmt.Sprintf("%x", sum[:4]), now
	if ids, _ := jsonfile.IDs(q.dir); len(ids) >= maxWaiting && !slices.Contains(ids, p.ID) {
		return p, fault.TooLarge.Errorf("%d changes already wait for review; the user can settle them on the Memory page", maxWaiting)
	}
	return p, jsonfile.Save(q.path(p.ID), []byte(jsonfile.Encode(p)))
}

// list returns the proposals, oldest first, and a sentence for each file that cannot be read.
func (q *queue) list() (waiting []MemoryProposal, problems []string) {
	ids, err := jsonfile.IDs(q.dir)
	if err != nil {
		problems = append(problems, err.Error())
	}
	waiting = []MemoryProposal{}
	for _, id := range ids {
		var p MemoryProposal
		if _, err := jsonfile.Load(q.path(id), &p); err != nil {
			problems = append(problems, fmt.Sprintf("%s: %v", q.path(id), err))
			continue
		}
		p.ID = id
		waiting = append(waiting, p)
	}
	slices.SortStableFunc(waiting, func(a, b MemoryProposal) int { return a.Time.Compare(b.Time) })
	return waiting, problems
}

// MemoryVerdict is the parameters of memory.review.
type MemoryVerdict struct {
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
	// Title and Content, if given, are approved in place of the model's.
	Title   string `json:"title,omitempty"`
	Content string `json:"content,omitempty"`
}

// review settles a proposal. One that cannot be applied goes on waiting.
func (v *Service) review(verdict MemoryVerdict) (MemoryProposal, error) {
	v.queue.mu.Lock()
	defer v.queue.mu.Unlock()
	waiting, _ := v.queue.list()
	i := slices.IndexFunc(waiting, func(p MemoryProposal) bool { return p.ID == verdict.ID })
	if i < 0 {
		return MemoryProposal{}, fault.NotFound.Errorf("nothing called %.40q waits for review; /memory lists what does", verdict.ID)
	}
	p := waiting[i]
	if verdict.Approve {
		title, content := cmp.Or(verdict.Title, p.Title), cmp.Or(verdict.Content, p.Content)
		if p.Kind == kindMemory && (title != p.Title || content != p.Content) {
			p.Source = "" // it has the user's own lines now
		}
		p.Title, p.Content = title, content
		if err := v.apply(p, true); err != nil {
			return p, err
		}
	}
	defer v.changed()
	return p, os.Remove(v.queue.path(p.ID))
}
