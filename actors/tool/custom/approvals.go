package custom

import (
	"kalo/internal/fault"
	"kalo/internal/jsonfile"
)

// approvals is the path of a JSON object that gives each approved tool's hash.
type approvals string

func (a approvals) read() (map[string]string, error) {
	var hashes map[string]string
	if _, err := jsonfile.Load(string(a), &hashes); err != nil {
		return nil, fault.Invalid.Errorf("the approvals in %s cannot be read (%w); mend that file, or delete it and approve each tool again", a, err)
	}
	return hashes, nil
}

// add records an approval. It leaves alone a file that it cannot read.
func (a approvals) add(name, hash string) error {
	hashes, err := a.read()
	if err != nil {
		return err
	}
	if hashes == nil {
		hashes = map[string]string{}
	}
	hashes[name] = hash
	return jsonfile.Save(string(a), []byte(jsonfile.Encode(hashes)))
}
