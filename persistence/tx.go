package persistence

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// maxRecent bounds the records that are kept decoded between batches.
const maxRecent = 256

// Tx is the batch that a change reads and writes.
type Tx struct {
	reader
	batch   *pebble.Batch
	records map[string]*Record // in use, and saved once for the whole group; nil marks a deletion
	recent  map[string]*Record // those of earlier groups, which busy actors will want again
	header  bytes.Buffer       // reused by set
	then    []func()
	urgent  bool // someone waits for this batch to be synced
	staged  bool // earlier batches have not been

	seq, line uint64 // the last numbers given out
}

func (tx *Tx) begin(s *Store) {
	tx.batch = s.db.NewIndexedBatch()
	tx.reader = reader{s, tx.batch}
	if tx.recent == nil || len(tx.recent) > maxRecent {
		tx.recent = map[string]*Record{}
	}
	maps.Copy(tx.recent, tx.records)
	tx.records = make(map[string]*Record, len(tx.records))
	tx.then, tx.urgent = nil, false
}

func (tx *Tx) saveRecords() {
	for path, record := range tx.records {
		if record == nil {
			tx.delete(tableActor.key(path))
		} else {
			tx.set(tableActor.key(path), record, nil)
		}
	}
}

// set lays out a value as encode does, but straight into the batch.
func (tx *Tx) set(key []byte, header any, body []byte) {
	tx.header.Reset()
	if err := json.NewEncoder(&tx.header).Encode(header); err != nil {
		panic(err) // headers are this package's own plain structs
	}
	op := tx.batch.SetDeferred(len(key), tx.header.Len()+len(body))
	copy(op.Key, key)
	copy(op.Value[copy(op.Value, tx.header.Bytes()):], body)
	tx.store.check(op.Finish())
}

func (tx *Tx) delete(key []byte) { tx.store.check(tx.batch.Delete(key, nil)) }

// Sync makes the batch wait for the disk, even if it is only staged.
func (tx *Tx) Sync() { tx.urgent = true }

// Then runs f on the committer once the batch is durable. It must not block.
func (tx *Tx) Then(f func()) {
	tx.Sync()
	tx.Soon(f)
}

// Soon is Then for what need not wait for the disk: f runs once Preview shows the batch.
func (tx *Tx) Soon(f func()) { tx.then = append(tx.then, f) }

// Actor returns the record of the actor at path, or nil. Changes to it are saved.
func (tx *Tx) Actor(path string) *Record {
	record, ok := tx.records[path]
	if ok {
		return record
	}
	if record, ok = tx.recent[path]; !ok {
		record = tx.reader.Actor(path)
	}
	if record != nil {
		tx.records[path] = record
	}
	return record
}

// Create adds an actor. Its owner may be empty.
func (tx *Tx) Create(path, owner string) *Record {
	record := &Record{Path: path, Owner: owner, Life: rand.Uint64()}
	tx.records[path] = record
	if owner != "" {
		tx.set(tableOwned.key(owner, path), nil, nil)
	}
	return record
}

// Remove deletes an actor with its state, mail and tasks. The ids that it has
// seen stay, so that a late repeat does not bring it back.
func (tx *Tx) Remove(record *Record) {
	for lane := range record.Lanes {
		for record.Lanes[lane].Len() > 0 {
			tx.Pop(record, Lane(lane))
		}
	}
	for name := range record.Awaits {
		tx.DeleteTask(record.Path, name)
	}
	if record.Owner != "" {
		tx.delete(tableOwned.key(record.Owner, record.Path))
	}
	if record.Suspended {
		tx.SetSuspended(record, false)
	}
	tx.delete(tableState.key(record.Path))
	tx.records[record.Path] = nil
}

// SetSuspended marks an actor as suspended, or as no longer so.
func (tx *Tx) SetSuspended(record *Record, suspended bool) {
	if record.Suspended = suspended; suspended {
		tx.set(tablePaused.key(record.Path), nil, nil)
	} else {
		tx.delete(tablePaused.key(record.Path))
	}
}

// SetState saves an actor's own state.
func (tx *Tx) SetState(path string, state []byte) { tx.set(tableState.key(path), nil, state) }

// Push puts mail at the back of its lane.
func (tx *Tx) Push(record *Record, mail Mail) {
	queue := &record.Lanes[mail.Lane]
	tx.set(mailKey(record.Path, mail.Lane, queue.Tail), mail, mail.Body)
	queue.Tail++
}

// SetHead overwrites the message at the front of mail's lane.
func (tx *Tx) SetHead(record *Record, mail Mail) {
	tx.set(mailKey(record.Path, mail.Lane, record.Lanes[mail.Lane].Head), mail, mail.Body)
}

// Pop deletes the message at the front of a lane.
func (tx *Tx) Pop(record *Record, lane Lane) {
	queue := &record.Lanes[lane]
	tx.delete(mailKey(record.Path, lane, queue.Head))
	queue.Head++
}

// MarkSeen remembers the id of an accepted message, and its answer, which may be nil.
func (tx *Tx) MarkSeen(path, id string, now time.Time, answer []byte) {
	tx.set(tableSeen.key(path, id), now.Unix(), answer)
}

// SetTask saves a task, in place of the actor's task of the same name.
func (tx *Tx) SetTask(task Task) { tx.set(tableTask.key(task.Actor, task.Name), task, task.Body) }

// DeleteTask deletes a task.
func (tx *Tx) DeleteTask(path, name string) { tx.delete(tableTask.key(path, name)) }

// AddLine saves a line that is to be appended to a file.
func (tx *Tx) AddLine(file string, text []byte) {
	tx.line++
	tx.set(tableLine.numbered(tx.line), Payload{Name: file}, text)
}

// DeleteLine deletes a line that has reached its file.
func (tx *Tx) DeleteLine(number uint64) { tx.delete(tableLine.numbered(number)) }

// AddEvent saves an event under the next sequence number.
func (tx *Tx) AddEvent(event Event) {
	tx.seq++
	tx.set(tableEvent.numbered(tx.seq), event, event.Body)
}

// AddDeadLetter saves a dead letter.
func (tx *Tx) AddDeadLetter(letter DeadLetter) {
	tx.set(tableLetter.key(letter.Key), letter, letter.Body)
}

// DeleteDeadLetter deletes a dead letter.
func (tx *Tx) DeleteDeadLetter(key string) { tx.delete(tableLetter.key(key)) }

// SetRun records the current run.
func (tx *Tx) SetRun(run Run) { tx.set(keyRun, run, nil) }
