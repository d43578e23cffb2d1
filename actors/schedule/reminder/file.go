package reminder

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"kalo/internal/calendar"
	"kalo/internal/fault"
	"kalo/internal/jsonfile"
	"kalo/internal/when"
)

const (
	maxReminders = 1000
	idLength     = 6
	extension    = ".json"
	wallLayout   = "2006-01-02 15:04"
)

// stored is the content of a reminder's file.
type stored struct {
	Text     string   `json:"text"`
	At       string   `json:"at"` // when it is next due
	Timezone string   `json:"timezone"`
	Repeat   string   `json:"repeat"`
	Time     string   `json:"time,omitempty"`
	Weekdays []string `json:"weekdays,omitempty"`
	Day      int      `json:"day,omitempty"`
	Session  string   `json:"session,omitempty"`
}

// reminder is a file, understood.
type reminder struct {
	stored
	id   string
	due  time.Time // in the reminder's zone
	rule when.Rule
	// stale means that At does not fit the rule, as after an edit by hand, and due is the rule's next time.
	stale bool
}

func (v *Service) path(id string) string { return filepath.Join(v.Dir, id+extension) }

// versions lists the folder, by id.
func (v *Service) versions() (map[string]fs.FileInfo, error) {
	ids, err := jsonfile.IDs(v.Dir)
	found := map[string]fs.FileInfo{}
	for _, id := range ids {
		info, err := os.Stat(v.path(id))
		if err != nil {
			info, err = os.Lstat(v.path(id)) // a link to nothing, which reading reports
		}
		if err == nil {
			found[id] = info
		}
	}
	return found, err
}

// all returns the reminders, soonest first, and a sentence for each broken file.
func (v *Service) all() (reminders []reminder, problems []string) {
	problems = append([]string{}, jsonfile.Misnamed(v.Dir)...)
	ids, err := v.versions()
	if err != nil {
		problems = append(problems, err.Error())
	}
	for id := range ids {
		if r, _, err := v.read(id); err == nil {
			reminders = append(reminders, r)
		} else if !errors.Is(err, fault.NotFound) {
			problems = append(problems, err.Error())
		}
	}
	slices.SortFunc(reminders, func(a, b reminder) int { return cmp.Or(a.due.Compare(b.due), cmp.Compare(a.id, b.id)) })
	slices.Sort(problems)
	return reminders, problems
}

// Problems returns a sentence for each broken file.
func (v *Service) Problems() []string {
	_, problems := v.all()
	return problems
}

func (v *Service) read(id string) (r reminder, text []byte, err error) {
	r.id = id
	text, err = jsonfile.Load(v.path(id), &r.stored)
	if err == nil && len(bytes.TrimSpace(text)) == 0 {
		return r, nil, fault.NotFound.Errorf("there is no reminder %s", id)
	}
	if err == nil {
		err = r.understand(v.Zone(), v.System.Now())
	}
	if err != nil {
		return r, nil, fault.Invalid.Errorf("%s: %w", v.path(id), err)
	}
	return r, text, nil
}

func (r *reminder) understand(defaultZone string, now time.Time) error {
	if strings.TrimSpace(r.Text) == "" || utf8.RuneCountInString(r.Text) > when.MaxLength {
		return fmt.Errorf("text must have 1 to %d characters", when.MaxLength)
	}
	zone, err := calendar.Zone(cmp.Or(strings.TrimSpace(r.Timezone), defaultZone))
	if err != nil {
		return err
	}
	r.rule.Repeat = when.Repeat(cmp.Or(strings.ToLower(strings.TrimSpace(r.Repeat)), string(when.None)))
	if r.At != "" || r.rule.Repeat == when.None || r.Time == "" {
		if r.due, err = parseAt(r.At, zone); err != nil {
			return err
		}
	}
	if r.rule.Repeat == when.None {
		return nil
	}
	if err := r.understandRule(); err != nil {
		return err
	}
	if r.stale = !r.rule.Next(r.due.Add(-time.Second)).Equal(r.due) || r.At == ""; r.stale {
		r.due = r.rule.Next(now.In(zone))
	}
	return nil
}

func (r *reminder) understandRule() (err error) {
	clock := cmp.Or(strings.TrimSpace(r.Time), r.due.Format("15:04"))
	if r.rule.Time, err = when.ParseClock(clock); err != nil {
		return fmt.Errorf("time is %q; %w", r.Time, err)
	}
	switch r.rule.Repeat {
	case when.Daily, when.Weekdays:
	case when.Weekly:
		for _, name := range r.Weekdays {
			day, ok := weekday(name)
			if !ok {
				return fmt.Errorf(`weekdays has %q; use names such as "Monday"`, name)
			}
			r.rule.Weekdays = append(r.rule.Weekdays, day)
		}
		if r.rule.Weekdays == nil {
			return errors.New(`a weekly reminder needs weekdays, such as ["Monday"]`)
		}
	case when.Monthly:
		if r.rule.Day = r.Day; r.Day < 1 || r.Day > 31 {
			return errors.New("a monthly reminder needs a day from 1 to 31")
		}
	default:
		return fmt.Errorf("repeat is %q; use none, daily, weekdays, weekly or monthly", r.Repeat)
	}
	return nil
}

func weekday(name string) (time.Weekday, bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	for day := range time.Weekday(7) {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), name) {
			return day, true
		}
	}
	return 0, false
}

func parseAt(text string, zone *time.Location) (time.Time, error) {
	if at, ok := calendar.Parse(text, zone); ok {
		return at, nil
	}
	return time.Time{}, fmt.Errorf(`at is %q; write it as "2027-03-11 09:30"`, text)
}

// advance reads a reminder, after moving its file past the time that was sent.
func (v *Service) advance(id string, sent time.Time) (reminder, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	r, text, err := v.read(id)
	done := !sent.IsZero() && r.due.Equal(sent)
	switch {
	case err != nil || !done && !r.stale:
		return r, err
	case r.rule.Repeat == when.None:
		return r, cmp.Or(os.Remove(v.path(id)), error(fault.NotFound))
	case done:
		// However many were missed, one was enough.
		r.due = r.rule.Next(slices.MaxFunc([]time.Time{r.due, v.System.Now()}, time.Time.Compare).In(r.due.Location()))
	}
	// The time is written too: were it left to follow at, a day when the clocks skip it would move it for good.
	edited := string(text)
	for key, value := range map[string]string{"at": r.due.Format(time.RFC3339), "time": r.rule.Time.String()} {
		if edited, err = jsonfile.Set(edited, key, value); err != nil {
			return r, err
		}
	}
	return r, jsonfile.Save(v.path(id), []byte(edited))
}

func (v *Service) add(plan when.Plan, session string) (reminder, error) {
	r := reminder{due: plan.At, rule: plan.Rule, stored: stored{
		Text: plan.Text, At: plan.At.Format(time.RFC3339), Timezone: plan.At.Location().String(),
		Repeat: string(plan.Rule.Repeat), Day: plan.Rule.Day, Session: session,
	}}
	if plan.Rule.Repeat != when.None {
		r.Time = plan.Rule.Time.String()
	}
	for _, day := range plan.Rule.Weekdays {
		r.Weekdays = append(r.Weekdays, day.String())
	}

	v.mu.Lock()
	defer v.mu.Unlock()
	ids, err := v.versions()
	if err != nil {
		return r, err
	}
	if len(ids) >= maxReminders {
		return r, fault.TooLarge.Errorf("there are already %d reminders, which is the limit; remove some first", maxReminders)
	}
	for taken := true; taken; _, taken = ids[r.id] {
		r.id = strings.ToLower(rand.Text()[:idLength])
	}
	if err := jsonfile.Save(v.path(r.id), []byte(jsonfile.Encode(r.stored))); err != nil {
		return r, err
	}
	return r, v.review(r.id)
}

// remove deletes the one reminder whose id is, or starts with, prefix.
func (v *Service) remove(prefix string, say speaker) (id string, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	ids, err := v.versions()
	if err != nil {
		return "", err
	}
	prefix = strings.TrimPrefix(strings.TrimSpace(prefix), "#")
	var found []string
	for id := range ids {
		if prefix != "" && strings.HasPrefix(strings.ToLower(id), strings.ToLower(prefix)) {
			found = append(found, id)
		}
	}
	if _, exact := ids[prefix]; exact {
		found = []string{prefix}
	}
	switch len(found) {
	case 0:
		return "", fault.NotFound.Errorf(say.of("No reminder has the id %q; the list shows the ids.", "没有编号为 %q 的提醒，编号见列表。"), prefix)
	case 1:
		return found[0], cmp.Or(os.Remove(v.path(found[0])), v.review(found[0]))
	}
	return "", fault.Conflict.Errorf(say.of("Several reminders start with %q; give more of the id.", "有多条提醒以 %q 开头，请给出更完整的编号。"), prefix)
}
