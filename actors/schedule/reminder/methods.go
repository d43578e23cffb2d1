package reminder

import (
	"cmp"
	"context"
	"time"

	"kalo/internal/calendar"
	"kalo/internal/fault"
	"kalo/internal/rpc"
	"kalo/internal/when"
)

// ReminderPhrase is a time and a text, as a person types them.
type ReminderPhrase struct {
	Text string    `json:"text"`
	Now  time.Time `json:"now,omitzero"` // for reminder.parse only
}

// ReminderInfo describes a reminder. It has no ID until it is added.
type ReminderInfo struct {
	ID       string    `json:"id,omitempty"`
	At       time.Time `json:"at"`
	Repeat   string    `json:"repeat"`
	Text     string    `json:"text"`
	Timezone string    `json:"timezone"`
	// When and WhenChinese state the time and how it repeats.
	When        string `json:"when"`
	WhenChinese string `json:"when_zh"`
}

// ReminderList is the result of reminder.list.
type ReminderList struct {
	Reminders []ReminderInfo `json:"reminders"` // soonest first
	Problems  []string       `json:"problems"`
}

// ReminderRef names a reminder.
type ReminderRef struct {
	ID string `json:"id"`
}

// Register adds the reminders' methods and event.
func (v *Service) Register(r *rpc.Registry) {
	rpc.Method(r, "reminder.parse", func(_ context.Context, p ReminderPhrase) (ReminderInfo, error) {
		plan, err := v.parse(p.Text, p.Now)
		return reminder{stored: stored{Text: plan.Text}, due: plan.At, rule: plan.Rule}.info(), err
	})
	rpc.Method(r, "reminder.add", func(_ context.Context, p ReminderPhrase) (ReminderInfo, error) {
		added, err := v.addPhrase(p.Text, "")
		return added.info(), err
	})
	rpc.Method(r, "reminder.list", func(context.Context, rpc.Empty) (ReminderList, error) {
		reminders, problems := v.all()
		list := ReminderList{Reminders: []ReminderInfo{}, Problems: problems}
		for _, each := range reminders {
			list.Reminders = append(list.Reminders, each.info())
		}
		return list, nil
	})
	rpc.Method(r, "reminder.remove", func(_ context.Context, p ReminderRef) (rpc.Empty, error) {
		_, err := v.remove(p.ID, english)
		return rpc.Empty{}, err
	})
	rpc.EventType[rpc.Empty](r, EventChanged)
}

func (r reminder) info() ReminderInfo {
	return ReminderInfo{
		ID: r.id, At: r.due, Repeat: string(r.rule.Repeat), Text: r.Text, Timezone: r.due.Location().String(),
		When: when.Describe(r.due, r.rule, false), WhenChinese: when.Describe(r.due, r.rule, true),
	}
}

// parse reads a phrase in the user's zone, as of now if that is given.
func (v *Service) parse(phrase string, now time.Time) (when.Plan, error) {
	zone, err := calendar.Zone(cmp.Or(v.Zone(), calendar.SystemZone()))
	if err != nil {
		return when.Plan{}, err
	}
	if now.IsZero() {
		now = v.System.Now()
	}
	return when.Parse(phrase, now.In(zone))
}

func (v *Service) addPhrase(phrase, session string) (reminder, error) {
	plan, err := v.parse(phrase, time.Time{})
	if err != nil {
		return reminder{}, err
	}
	if plan.Text == "" {
		say := speaker(when.IsChinese(phrase))
		return reminder{}, fault.Invalid.Errorf("%s", say.of("What should I remind you of? Put it after the time.", "要提醒什么？请写在时间后面。"))
	}
	return v.add(plan, session)
}
