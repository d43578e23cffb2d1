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

// Trust lets a flagged skill be used for as long as no file of it changes.
func (l *Library) Trust(p TrustSkill) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	all, _ := l.entries(p.Workspace)
	found, err := called(all, p.Name)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(found, func(e entry) bool { return e.Hash == p.Hash })
	if i < 0 {
		return fault.Conflict.Errorf("that is not the hash of %s as it is now; review it again", p.Name)
	}
	trusted, err := l.trust.read()
	if err != nil {
		return err
	}
	if trusted == nil {
		trusted = map[string]string{}
	}
	trusted[p.Hash] = found[i].Name
	return atomicfile.Write(string(l.trust), encodeJSON(trusted), 0o600)
}

func encodeJSON(value any) []byte {
	data, _ := json.MarshalIndent(value, "", "  ") // strings, and JSON that was read, always encode
	return append(data, '\n')
}
