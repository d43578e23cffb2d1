package skills

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// unzip returns the files of the skill in an archive, and its top folder if it has one.
func unzip(fileName string, data []byte) (top string, files []file, err error) {
	if !strings.EqualFold(path.Ext(fileName), ".zip") {
		return "", nil, errors.New("it is neither a .zip file nor a folder")
	}
	if len(data) > maxBytes {
		return "", nil, errTooLarge()
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", nil, errors.New("it is not a whole zip archive; download or make it again")
	}
	// Chinese Windows writes names in GBK, and a short one can pass for UTF-8, so the archive is judged whole.
	gbk := slices.ContainsFunc(archive.File, func(f *zip.File) bool { return !utf8.ValidString(f.Name) })
	room, isFile := maxBytes, map[string]bool{}
	for _, member := range archive.File {
		name, err := memberName(member, gbk)
		if err != nil {
			return "", nil, err
		}
		if name == "" {
			continue
		}
		if err := claim(isFile, name); err != nil {
			return "", nil, err
		}
		data, err := readMember(member, room)
		if err != nil {
			return "", nil, fmt.Errorf("%s: %w", name, err)
		}
		room -= len(data)
		files = append(files, file{name: name, data: data, executable: member.Mode()&0o100 != 0})
	}
	return unwrap(files)
}

// memberName returns a safe relative name, or none for a folder or litter.
func memberName(member *zip.File, gbk bool) (string, error) {
	name := member.Name
	if gbk && member.NonUTF8 {
		// Before backslashes are looked for: one can be the second byte of a character.
		name, _ = simplifiedchinese.GB18030.NewDecoder().String(name) // it replaces what it cannot read
	}
	name = strings.ReplaceAll(name, `\`, "/")
	parts := slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == "" || part == "." })
	switch {
	case slices.Contains(parts, ".."):
		return "", fmt.Errorf("%.200q leads out of the skill's folder", name)
	case strings.HasSuffix(name, "/") || member.Mode().IsDir() || slices.ContainsFunc(parts, isLitter):
		return "", nil
	case len(name) > 1024 || slices.ContainsFunc(parts, func(part string) bool { return !isPlainName(part) }):
		return "", fmt.Errorf("%.200q is not a name that a file may have", name)
	default:
		return strings.Join(parts, "/"), nil
	}
}

// claim records a file and its folders. Names that differ only in case are one name on most disks.
func claim(isFile map[string]bool, name string) error {
	lower := strings.ToLower(name)
	_, taken := isFile[lower]
	isFile[lower] = true
	for dir := path.Dir(lower); dir != "."; dir = path.Dir(dir) {
		taken = taken || isFile[dir]
		isFile[dir] = false
	}
	if taken {
		return fmt.Errorf("the name %s is in it twice", name)
	}
	if len(isFile) >= maxFiles {
		return errTooLarge()
	}
	return nil
}

func readMember(member *zip.File, room int) ([]byte, error) {
	const encrypted = 1 // a flag
	switch {
	case member.Mode()&fs.ModeType != 0:
		return nil, errors.New("it is a link or a device; a skill holds only plain files")
	case member.Flags&encrypted != 0:
		return nil, errors.New("it has a password; unpack the archive and import the folder")
	case member.UncompressedSize64 > uint64(room):
		return nil, errTooLarge()
	}
	r, err := member.Open()
	if err != nil {
		return nil, fmt.Errorf("%w; unpack the archive and import the folder", err)
	}
	defer r.Close()
	return readAtMost(r, room)
}
