package custom

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
)

// approvals is the path of a JSON object that gives each approved tool's hash.
type approvals string

func (a approvals) read() (map[string]string, error) {
	var hashes map[string]string
	data, err := os.ReadFile(string(a))
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), &hashes)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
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
	data, err := encode(hashes)
	if err != nil {
		return fmt.Errorf("encode approvals: %w", err)
	}
	return atomicfile.Write(string(a), data, 0o600)
}
