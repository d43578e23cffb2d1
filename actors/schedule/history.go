package schedule

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/internal/atomicfile"
	"kalo/internal/fault"
	"kalo/internal/jsonfile"
	"kalo/internal/transcript"
)

// What a task's history keeps. Quiet runs are counted apart, so that an hour
// of them does not push out last week's alert.
const (
	keptRuns          = 100
	keptQuietRuns     = 20
	keptSessions      = 10
	keptQuietSessions = 1
)

type (
	// recordRun answers with recorded.
	recordRun struct {
		Task   string `json:"task"`
		Firing Firing `json:"firing"`
	}
	recorded struct{}
)

func (v *Service) historyPath(id string) string {
	return v.Config.Home().Join("agent", "schedules", id+".jsonl")
}

// damage is the lines of a history that are not runs.
type damage struct {
	first int // the number of a line
	lines [][]byte
}

// readHistory returns a task's runs, oldest first.
func (v *Service) readHistory(id string) (runs []Firing, d damage, err error) {
	data, err := os.ReadFile(v.historyPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, d, nil
	}
	if text, err := jsonfile.Text(data); err == nil { // else the lines that are sound still count
		data = text
	}
	for i, line := range bytes.Split(data, []byte("\n")) {
		var f Firing
		if json.Unmarshal(line, &f) == nil {
			runs = append(runs, f)
		} else if len(bytes.TrimSpace(line)) > 0 {
			d.first, d.lines = cmp.Or(d.first, i+1), append(d.lines, line)
		}
	}
	return runs, d, err
}

// historyProblem names the damage in a task's history.
func (v *Service) historyProblem(id string) error {
	_, d, err := v.readHistory(id)
	if len(d.lines) == 0 {
		return err
	}
	return fmt.Errorf("%s: line %d is not a run, and is passed over (damaged lines: %d); mend or delete it", v.historyPath(id), d.first, len(d.lines))
}

// historyOf is readHistory for a task that may have run before Kalo's time.
func (v *Service) historyOf(e entry) []Firing {
	runs, _, _ := v.readHistory(e.ID) // Problems reports the rest
	if last, ok := e.inherited(); ok && (len(runs) == 0 || last.Started.After(runs[len(runs)-1].Started)) {
		runs = append(runs, last)
	}
	return runs
}

// record erases old sessions before it forgets them, so a crash leaves none behind.
func (v *Service) record(ctx context.Context, _ actors.Run, e recordRun) (actors.Message, error) {
	runs, damaged, err := v.readHistory(e.Task)
	if err != nil {
		return nil, err
	}
	runs = append(slices.DeleteFunc(runs, func(f Firing) bool { return f.ID == e.Firing.ID }), e.Firing)
	var lines [][]byte
	var loud, quiet int
	for _, f := range slices.Backward(runs) {
		count, maxRuns, maxSessions := &loud, keptRuns, keptSessions
		if f.Result == resultOK {
			count, maxRuns, maxSessions = &quiet, keptQuietRuns, keptQuietSessions
		}
		if *count++; *count > maxSessions && f.Session != "" && v.retire(ctx, f.Session) {
			f.Session = ""
		}
		if *count <= maxRuns {
			lines = append(lines, []byte(jsonfile.Encode(f)))
		}
	}
	slices.Reverse(lines)
	text := bytes.Join(append(damaged.lines, lines...), []byte("\n"))
	return recorded{}, atomicfile.Write(v.historyPath(e.Task), append(text, '\n'), 0o600)
}

// retire erases a run's session, unless the user has taken up the conversation,
// and reports whether the history is done with it.
func (v *Service) retire(ctx context.Context, id string) bool {
	const wholeTurn = 10_000 // lines
	view, err := v.Sessions.Get(id, wholeTurn)
	if err != nil {
		return errors.Is(err, fault.NotFound)
	}
	said := slices.DeleteFunc(view.Messages, func(line session.Line) bool { return line.Role != transcript.RoleUser })
	return len(said) > 1 || view.Status == session.StatusIdle && v.Sessions.Erase(ctx, id) == nil
}
