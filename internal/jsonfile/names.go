package jsonfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// IDs lists a folder's files called ID.json, less the hidden ones. A missing folder has none.
func IDs(dir string) (ids []string, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), ".json"); ok && file.Name()[0] != '.' {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Meant returns the name that a person meant to give a file. Windows hides
// extensions, so people save a.json.txt and a.json.json without seeing it.
func Meant(name string) string {
	stem, ext := splitName(name)
	if inner, innerExt := splitName(stem); innerExt != "" && (ext == ".txt" || ext == innerExt) {
		stem, ext = inner, innerExt
	}
	return stem + ext
}

func splitName(name string) (stem, ext string) {
	stem = strings.TrimSuffix(name, filepath.Ext(name))
	switch ext = strings.ToLower(filepath.Ext(name)); ext {
	case ".yml":
		ext = ".yaml"
	case ".jsonc":
		ext = ".json"
	}
	return stem, ext
}

// Misnamed returns a sentence for each file that IDs passes over, though it was meant to be one of them.
func Misnamed(dir string) (problems []string) {
	files, _ := os.ReadDir(dir) // IDs gives the cause
	for _, file := range files {
		if name := file.Name(); name[0] != '.' && filepath.Ext(name) != ".json" && filepath.Ext(Meant(name)) == ".json" {
			problems = append(problems, fmt.Sprintf("%s is not read; rename it to %s", filepath.Join(dir, name), Meant(name)))
		}
	}
	return problems
}
