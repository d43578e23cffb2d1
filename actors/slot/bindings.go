package slot

import (
	"fmt"
	"slices"
	"sync"

	"kalo/internal/jsonfile"
)

// maxBindings bounds the file; the slot that was bound longest ago goes first.
const maxBindings = 1000

// Bindings is the file that says which session each slot is talking to.
type Bindings struct {
	File string
	mu   sync.Mutex
}

type binding struct {
	Address
	Session string `json:"session"`
}

type bindingsFile struct {
	Slots []binding `json:"slots"`
}

// lookupOrBind returns the slot's session, binding it to fresh if it has none.
func (b *Bindings) lookupOrBind(slot Address, fresh string) (string, error) {
	return b.update(slot, fresh, false)
}

func (b *Bindings) bind(slot Address, session string) error {
	if slot.Slot == "" {
		return nil
	}
	_, err := b.update(slot, session, true)
	return err
}

func (b *Bindings) update(slot Address, session string, replace bool) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var file bindingsFile
	if _, err := jsonfile.Load(b.File, &file); err != nil {
		return "", fmt.Errorf("%s is broken (%w); mend it, or delete it to start new conversations", b.File, err)
	}
	if i := slices.IndexFunc(file.Slots, func(b binding) bool { return b.Address == slot }); i >= 0 {
		if bound := file.Slots[i].Session; !replace || bound == session {
			return bound, nil
		}
		file.Slots = slices.Delete(file.Slots, i, i+1)
	}
	file.Slots = append(file.Slots[max(0, len(file.Slots)+1-maxBindings):], binding{slot, session})
	return session, jsonfile.Save(b.File, []byte(jsonfile.Encode(file)))
}
