package actors

import (
	"time"

	"kalo/persistence"
)

// forgetUnused removes the Forgettable actors that have had no mail since then.
// It searches a view, so the committer is held up only for the removals.
func (s *System) forgetUnused(since time.Time) error {
	// An actor is built again from its files, so they must be whole.
	if err := s.Flush(); err != nil {
		return err
	}
	var unused []string
	err := s.store.View(func(v persistence.View) {
		for name, kind := range s.kinds {
			if !kind.Forgettable {
				continue
			}
			for _, record := range v.Actors(name + "/") {
				if restsSince(&record, since) {
					unused = append(unused, record.Path)
				}
			}
		}
	})
	if err != nil || len(unused) == 0 {
		return err
	}
	return s.commit(func(tx txn) error {
		for _, path := range unused {
			switch record := tx.Actor(path); {
			case record == nil || !restsSince(record, since):
			case record.LastMail == 0:
				// An older Kalo kept no such time. Its dead letters may be fresh, so the week starts now.
				record.LastMail = s.Now().Unix()
			case len(tx.Owned(path)) == 0:
				tx.remove(record)
			}
		}
		return nil
	})
}

func restsSince(r *persistence.Record, since time.Time) bool {
	mail := r.Lanes[persistence.Control].Len() + r.Lanes[persistence.Work].Len()
	return r.LastMail < since.Unix() && mail == 0 && len(r.Awaits) == 0 && r.Status == "" && r.Owner == "" && !r.Suspended
}
