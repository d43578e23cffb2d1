package session

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kalo/internal/fspath"
	"kalo/internal/toolspec"
)

const (
	projectFile    = "AGENTS.md"
	projectHeading = "Project instructions (AGENTS.md)"
	// maxProjectNotes bounds what AGENTS.md adds to every request, in bytes.
	maxProjectNotes = 32 << 10
)

// projectNotes joins the AGENTS.md files from the top of the repository down to
// the workspace. problem says why the model gets less than was written.
func projectNotes(workspace string) (notes, problem string) {
	folders := projectFolders(fspath.Real(workspace))
	var parts []string
	for _, folder := range folders {
		path := findProjectFile(folder)
		if path == "" {
			continue
		}
		text, err := readWithin(folders[0], path)
		if err != nil {
			problem = fmt.Sprintf("%s could not be read: %v.", path, err)
			text = "[" + problem + "]"
		} else if strings.ContainsAny(text, "\uFFFD\x00") {
			problem = path + " is not UTF-8, so the model gets part of it garbled; save it as UTF-8."
		}
		parts = append(parts, text)
	}
	notes = strings.TrimSpace(strings.Join(parts, "\n\n"))
	if len(notes) > maxProjectNotes {
		problem = fmt.Sprintf("%s is over %d KB, so the model gets only its start and end; shorten it.", projectFile, maxProjectNotes>>10)
	}
	return toolspec.Clip(notes, maxProjectNotes), problem
}

// projectFolders lists the folders from the top of the repository, if there is one, to the workspace.
func projectFolders(workspace string) []string {
	for folders := []string{workspace}; ; folders = slices.Insert(folders, 0, filepath.Dir(folders[0])) {
		if _, err := os.Lstat(filepath.Join(folders[0], ".git")); err == nil {
			return folders
		}
		if folders[0] == filepath.Dir(folders[0]) {
			return []string{workspace}
		}
	}
}

// findProjectFile tries the usual spellings, as listing a folder can be slow.
func findProjectFile(folder string) string {
	for _, name := range []string{projectFile, "agents.md", "Agents.md", "AGENTS.MD"} {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// readWithin reads a text file, following no link out of top.
func readWithin(top, path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	name, err := filepath.Rel(top, path)
	if err != nil || !filepath.IsLocal(name) {
		return "", errors.New("it is a link out of the project")
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("it is not a plain file")
	}
	f, err := os.OpenInRoot(top, name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text := transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(text, 32*maxProjectNotes))
	return strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), err
}
