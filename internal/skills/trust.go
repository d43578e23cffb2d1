package skills

import (
	"encoding/json"
	"slices"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
	"kalo/internal/jsonfile"
)

// trustFile is the path of a JSON object whose keys are trusted hashes. The values name the skills, for a reader.
type trustFile string

func (t trustFile) read() (map[string]string, error) {
	var trusted map[string]string
	if _, err := jsonfile.Load(string(t), &trusted); err != nil {
		return nil, fault.Invalid.Errorf("%s cannot be read (%w); mend it, or delete it and trust each skill again", t, err)
	}
	return trusted, nil
}

// TrustSkill is the parameters of skills.trust.
type TrustSkill struct {
	Ref
	Hash string `json:"hash"` // of the content that the person reviewed
}

// Trust lets a flagged or held skill be used for as long as no file of it changes.
func (l *Library) Trust(p TrustSkill) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	all, _ := l.gather(p.Workspace, true)
	found, err := called(all, p.Name)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(found, func(e entry) bool { return e.Hash == p.Hash })
	if i < 0 {
		return fault.Conflict.Errorf("that is not the hash of %s as it is now; review it again", p.Name)
	}
	if len(found[i].Findings) > 0 {
		err = l.trust.add(found[i].Skill)
	}
	if err != nil || !found[i].held {
		return err
	}
	return l.release(found[i])
}

func (t trustFile) add(s Skill) error {
	trusted, err := t.read()
	if err != nil {
		return err
	}
	if trusted == nil {
		trusted = map[string]string{}
	}
	trusted[s.Hash] = s.Name
	return atomicfile.Write(string(t), encodeJSON(trusted), 0o600)
}

func encodeJSON(value any) []byte {
	data, _ := json.MarshalIndent(value, "", "  ") // strings, and JSON that was read, always encode
	return append(data, '\n')
}
