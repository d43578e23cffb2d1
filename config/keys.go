package config

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"

	"kalo/internal/atomicfile"
)

// Where a provider's key comes from, in order of precedence.
const (
	KeyInAuth        = "auth.json"
	KeyInEnvironment = "environment"
	KeyInModels      = "models.json"
)

const (
	masterKeySize = 32
	noKey         = "anonymous" // what older homes hold for a server that needs none
	maskMark      = "****"
)

// storedKey is a provider's key as it was found.
type storedKey struct {
	origin   string // empty if there is no key
	variable string // if it is in the environment
	value    string
	template bool  // value may name variables or a command
	err      error // why it cannot be decrypted
}

func (s *Source) keyOf(p provider) storedKey {
	switch c := s.auth.value[p.id]; {
	case c.Key != "": // put there by hand, so newer than an encrypted one beside it
		return storedKey{origin: KeyInAuth, value: c.Key, template: true}
	case c.EncryptedKey != "":
		value, err := s.decrypt(c.EncryptedKey)
		return storedKey{origin: KeyInAuth, value: value, err: err}
	}
	if k := p.environmentKey(); k.origin != "" {
		return k
	}
	if p.APIKey != "" && p.APIKey != noKey {
		return storedKey{origin: KeyInModels, value: p.APIKey, template: true}
	}
	return storedKey{}
}

func (p provider) environmentKey() storedKey {
	for _, name := range p.preset.KeyVars {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return storedKey{origin: KeyInEnvironment, variable: name, value: value}
		}
	}
	return storedKey{}
}

// masked shows enough of a long key to tell it from another.
func (k storedKey) masked() string {
	const shown, longEnough = 4, 20
	value := []rune(k.value)
	switch {
	case k.origin == "":
		return ""
	case len(value) < longEnough || k.template && strings.ContainsAny(k.value, "$!"):
		return maskMark
	}
	return maskMark + string(value[len(value)-shown:])
}

func checkHeaderValue(key string) error {
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("it holds a line break or a character that is not ASCII; copy it again")
	}
	return nil
}

func parseMasterKey(text []byte) ([]byte, error) {
	key, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(key) != 0 && len(key) != masterKeySize {
		return nil, errors.New("it is damaged; restore it, or delete it and enter your API keys again")
	}
	return key, nil
}

// encrypt seals a key under the master key, which it makes on first use.
func (s *Source) encrypt(key string) (string, error) {
	if _, err := s.master.read(); err != nil {
		return "", err
	}
	master := s.master.value
	if len(master) == 0 {
		master = make([]byte, masterKeySize)
		_, _ = rand.Read(master) // never fails
		if err := atomicfile.Write(s.master.path, fmt.Appendf(nil, "%x\n", master), 0o600); err != nil {
			return "", err
		}
	}
	aead, err := newCipher(master)
	if err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(aead.Seal(nil, nil, []byte(key), nil)), nil
}

func (s *Source) decrypt(encrypted string) (string, error) {
	aead, cipherErr := newCipher(s.master.value)
	sealed, encodingErr := base64.StdEncoding.DecodeString(encrypted)
	if cipherErr == nil && encodingErr == nil {
		if key, err := aead.Open(nil, nil, sealed, nil); err == nil {
			return string(key), nil
		}
	}
	return "", fmt.Errorf("%s is missing or does not decrypt it; enter the key again in the settings", s.master.path)
}

func newCipher(master []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(master)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
