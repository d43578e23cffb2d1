package backup

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/config"
	"kalo/internal/atomicfile"
	"kalo/internal/calendar"
	"kalo/internal/jsonfile"
	"kalo/internal/linefile"
)

type fields = map[string]any

// disarmer changes the files from which a server would take up work. The home
// that they came from may have done that work since.
type disarmer struct {
	home config.Home
	now  time.Time
	held []string
	err  error
}

func disarm(home config.Home, now time.Time) (held []string, err error) {
	d := &disarmer{home: home, now: now, held: []string{}}
	d.each("agent/jobs", "Jobs that were under way are marked failed", d.job)
	d.each("inbox", "Notifications that were still to be pushed are marked undelivered; the Inbox can retry them", d.push)
	d.each("reminders", "Reminders that have come due are in the Inbox, and are not pushed", d.reminder)
	d.each("agent/channel-notes", "Channels pass over the messages written before the restore", d.channel)
	d.schedules()
	return d.held, d.err
}

// each hands hold the records in a folder, and counts those that it held back.
// A broken one starts nothing, and stays as it is.
func (d *disarmer) each(folder, sentence string, hold func(file string, record gjson.Result) bool) {
	ids, _ := jsonfile.IDs(d.home.Join(folder)) // what cannot be listed here, no server can list
	count := 0
	for _, id := range ids {
		file := d.home.Join(folder, id+".json")
		if record := load(file); record.IsObject() && hold(file, record) {
			count++
		}
	}
	if count > 0 {
		d.held = append(d.held, fmt.Sprintf("%s (%d).", sentence, count))
	}
}

func load(file string) gjson.Result {
	if text, err := jsonfile.Read(file); err == nil && gjson.ValidBytes(jsonfile.Plain(text)) {
		return gjson.ParseBytes(jsonfile.Plain(text))
	}
	return gjson.Result{}
}

func word(record gjson.Result, key string) string {
	return strings.ToLower(strings.TrimSpace(jsonfile.Get(record, key).Str))
}

func (d *disarmer) check(err error) { d.err = cmp.Or(d.err, err) }

func (d *disarmer) set(file string, record gjson.Result, changes fields) {
	text := record.Raw
	for key, value := range changes {
		var err error
		text, err = jsonfile.Set(text, key, value)
		d.check(err)
	}
	d.check(jsonfile.Save(file, []byte(text)))
}

func (d *disarmer) job(file string, job gjson.Result) bool {
	if slices.Contains([]string{"queued", "running", "stopping"}, word(job, "status")) {
		d.set(file, job, fields{
			"status": "failed", "finishedAt": d.now.UnixMilli(), "reported": true,
			"detail": "It was under way when the backup was made, so the outcome is unknown.",
		})
		return true
	}
	if !jsonfile.Get(job, "reported").Bool() { // the report would wake its session
		d.set(file, job, fields{"reported": true})
	}
	return false
}

func (d *disarmer) push(file string, entry gjson.Result) bool {
	changes := fields{}
	for channel, delivery := range jsonfile.Get(entry, "deliveries").ForEach {
		if status := word(delivery, "status"); status == "pending" || status == "held" {
			changes["deliveries."+channel.Str] = fields{"status": "undelivered", "since": d.now, "reason": "it was restored from a backup, and may have been sent since"}
		}
	}
	if len(changes) > 0 {
		d.set(file, entry, changes)
	}
	return len(changes) > 0
}

func (d *disarmer) reminder(file string, reminder gjson.Result) bool {
	due, ok := d.due(reminder)
	if !ok || due.After(d.now) {
		return false
	}
	id := rand.Text()
	d.check(jsonfile.Save(d.home.Join("inbox", id+".json"), []byte(jsonfile.Encode(fields{
		"id": id, "time": d.now, "source": "reminder/" + strings.TrimSuffix(filepath.Base(file), ".json"),
		"title": "Reminder (due before the restore)",
		"text":  jsonfile.Get(reminder, "text").Str + "\n(" + due.Format("2006-01-02 15:04") + ")",
	}))))
	if repeat := word(reminder, "repeat"); repeat == "" || repeat == "none" {
		d.check(os.Remove(file))
	} else { // with no date, a repeat counts from the server's start
		d.set(file, reminder, fields{"at": "", "time": cmp.Or(jsonfile.Get(reminder, "time").Str, due.Format("15:04"))})
	}
	return true
}

func (d *disarmer) due(reminder gjson.Result) (time.Time, bool) {
	name := strings.TrimSpace(jsonfile.Get(reminder, "timezone").Str)
	if name == "" {
		settings, _ := config.NewSource(d.home, nil).Settings() // usable even beside an error
		name = settings.Timezone
	}
	zone, err := calendar.Zone(name)
	if err != nil {
		return time.Time{}, false
	}
	return calendar.Parse(jsonfile.Get(reminder, "at").Str, zone)
}

// channel guards against an old cursor, from which a service would deliver again what was answered since.
func (d *disarmer) channel(file string, notes gjson.Result) bool {
	d.set(file, notes, fields{"notes.not-before": d.now.Format(time.RFC3339)})
	return true
}

// schedules ends each history with the firings that are passed over, since a task counts missed ones from its last.
func (d *disarmer) schedules() {
	count := 0
	for _, task := range jsonfile.Get(load(d.home.Join("agent", "schedules.json")), "tasks").Array() {
		id := strings.TrimSpace(jsonfile.Get(task, "id").String())
		history := d.home.Join("agent", "schedules", id+".jsonl")
		if filepath.Base(history) != id+".jsonl" || jsonfile.Get(task, "enabled").Type == gjson.False || word(task, "schedule") == "@manual" {
			continue
		}
		if _, err := os.Stat(history); err != nil && !task.Get("lastRun").Exists() {
			continue
		}
		count++
		d.check(linefile.Append(history, [][]byte{[]byte(jsonfile.Encode(fields{
			"id": rand.Text(), "cause": "missed", "started": d.now, "ended": d.now, "result": "stopped",
			"output": "Restored from a backup. Any runs missed until now are not made up for.",
		}))}))
	}
	if count > 0 {
		d.held = append(d.held, fmt.Sprintf("Schedules go on from their next time, and make up for no missed run (%d).", count))
	}
}

// relocate points the lists that name folders in the old home at the new one.
func relocate(stage config.Home, from, to string) error {
	if from == to || from == "" {
		return nil
	}
	opening := func(dir string) string { return strings.TrimSuffix(jsonfile.Encode(dir), `"`) }
	for _, name := range []string{"evolve.json", "schedules.json", "skill-review.json", "slots.json"} {
		file := stage.Join("agent", name)
		text, _ := jsonfile.Read(file) // a broken one stays as it is
		moved := text
		for _, next := range []string{`"`, `/`, `\\`} {
			moved = bytes.ReplaceAll(moved, []byte(opening(from)+next), []byte("\x00"+next))
		}
		if !bytes.Equal(moved, text) {
			if err := atomicfile.Write(file, bytes.ReplaceAll(moved, []byte{0}, []byte(opening(to))), 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}
