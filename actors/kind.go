package actors

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"kalo/persistence"
)

// DefaultCapacity is how many messages a work lane holds, unless its kind says otherwise.
const DefaultCapacity = 1000

// Path names an actor: "kind/id".
type Path string

// Kind returns the part before the first slash.
func (p Path) Kind() string {
	kind, _, _ := strings.Cut(string(p), "/")
	return kind
}

// ID returns the part after the first slash.
func (p Path) ID() string {
	_, id, _ := strings.Cut(string(p), "/")
	return id
}

// Message is a struct value whose type some Kind has named.
type Message = any

// Actor handles messages, one at a time.
type Actor interface {
	Handle(*Step, Message) error
}

// Worker is an Actor whose work can span many steps. While Status is not
// empty, it is busy: its work lane waits, and only control messages reach it.
type Worker interface {
	Status() string
}

// Restorer is an Actor that has more to read than its saved state. Restore
// runs each time that it wakes or restarts, before any message.
type Restorer interface {
	Restore()
}

// Kind describes one sort of actor.
type Kind struct {
	Name string
	// New returns a pointer to a blank actor. Saved state is decoded into it.
	New func(id string) Actor
	// Messages gives each message type of this kind its stored name, which
	// must never change.
	Messages Names
	Effects  []Effect
	Capacity int
	// Forgettable says that an actor at rest holds nothing that its files do
	// not, so it is removed after a week with no mail.
	Forgettable bool
	// Eager lets a step's messages and Repeatable effects go ahead before it is
	// on disk, which saves a sync. A crash may undo such a step, with all that
	// followed from it, and it is then taken again.
	Eager bool
}

// Names maps stored names to example values.
type Names map[string]Message

// catalog knows every kind, and the stored name of every message and effect.
type catalog struct {
	kinds   map[string]Kind
	effects map[string]Effect
	types   map[string]reflect.Type
	names   map[reflect.Type]string
}

func newCatalog(kinds []Kind) catalog {
	c := catalog{map[string]Kind{}, map[string]Effect{}, map[string]reflect.Type{}, map[reflect.Type]string{}}
	c.name("kernel.crash", crash{})
	c.name("kernel.dead_letter", DeadLetter{})
	c.name("kernel.effect_failed", EffectFailed{})
	c.name("kernel.notification", Notification{})
	for _, kind := range kinds {
		kind.Capacity = cmp.Or(kind.Capacity, DefaultCapacity)
		c.kinds[kind.Name] = kind
		for name, example := range kind.Messages {
			c.name(kind.Name+"."+name, example)
		}
		for _, effect := range kind.Effects {
			c.name(kind.Name+"."+effect.name, effect.example)
			c.effects[kind.Name+"."+effect.name] = effect
		}
	}
	return c
}

func (c catalog) name(name string, example any) {
	t := reflect.TypeOf(example)
	if c.types[name] != nil || c.names[t] != "" {
		panic(fmt.Sprintf("actors: %s (%v) is named twice", name, t))
	}
	c.types[name], c.names[t] = t, name
}

// nameOf panics on a type that has no name; inside a step, that fails the step.
func (c catalog) nameOf(value any) string {
	name, ok := c.names[reflect.TypeOf(value)]
	if !ok {
		panic(fmt.Sprintf("actors: no kind has named %T", value))
	}
	return name
}

func (c catalog) encode(value any) persistence.Payload {
	return persistence.Payload{Name: c.nameOf(value), Body: mustMarshal(value)}
}

func (c catalog) decode(p persistence.Payload) (any, error) {
	t, ok := c.types[p.Name]
	if !ok {
		return nil, fmt.Errorf("no kind has named %q", p.Name)
	}
	value := reflect.New(t)
	if err := json.Unmarshal(p.Body, value.Interface()); err != nil {
		return nil, fmt.Errorf("decode %s: %w", p.Name, err)
	}
	return value.Elem().Interface(), nil
}

// mustMarshal leaves "<" and ">" alone, so that raw JSON passes through a mailbox unchanged.
func mustMarshal(value any) []byte {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return data.Bytes()[:data.Len()-1] // without the encoder's newline
}
