package instance

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"kalo/internal/atomicfile"
)

const minTokenLength = 16

// loadToken reads the token at path, and makes one if there is none.
func loadToken(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read the token: %w", err)
	}
	token := strings.Trim(string(data), "\ufeff \t\r\n")
	if token == "" {
		token = rand.Text()
		return token, atomicfile.Write(path, []byte(token+"\n"), 0o600)
	}
	if len(token) < minTokenLength || strings.ContainsFunc(token, needsEscaping) {
		return "", fmt.Errorf("%s must hold at least %d letters, digits, dashes or underscores, and nothing else; delete it to get a new token", path, minTokenLength)
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return "", fmt.Errorf("make the token private: %w", err)
	}
	return token, nil
}

// needsEscaping reports whether r could be changed on its way through a link, a header or a cookie.
func needsEscaping(r rune) bool {
	return !strings.ContainsRune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", r)
}
