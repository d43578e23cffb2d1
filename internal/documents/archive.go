package documents

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// archive is an open Office file: a zip of XML parts tied by relationships.
type archive struct {
	ctx      context.Context
	parts    map[string]*zip.File // by lower-case name
	unpacked uint64
	out      strings.Builder
}

func openArchive(ctx context.Context, data []byte) (*archive, error) {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	a := &archive{ctx: ctx, parts: map[string]*zip.File{}}
	for _, f := range z.File {
		a.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	return a, nil
}

// main returns the part that holds the document, and the reader for its kind.
func (a *archive) main() (part string, read func(string) error, err error) {
	links, err := a.links("")
	if err != nil {
		return "", nil, err
	}
	part = links.first("officeDocument")
	folder, _, _ := strings.Cut(part, "/")
	read = map[string]func(string) error{"word": a.word, "xl": a.excel, "ppt": a.powerPoint}[folder]
	if read == nil || path.Ext(part) != ".xml" {
		return "", nil, errors.New("it holds no Word, Excel or PowerPoint document")
	}
	return part, read, nil
}

func isOffice(data []byte) bool {
	a, err := openArchive(context.Background(), data)
	if err == nil {
		_, _, err = a.main()
	}
	return err == nil
}

func readOffice(ctx context.Context, data []byte) (string, error) {
	a, err := openArchive(ctx, data)
	if err != nil {
		return "", err
	}
	part, read, err := a.main()
	if err != nil {
		return "", err
	}
	if err := read(part); err != nil {
		return "", err
	}
	if strings.TrimSpace(a.out.String()) == "" {
		return "", noText()
	}
	return a.out.String(), nil
}

// each streams a part, visiting its outermost elements that have one of these
// names. The empty part name, of a link that is absent, has no elements.
func (a *archive) each(part string, visit func(*node), names ...string) error {
	if part == "" {
		return nil
	}
	f := a.parts[strings.ToLower(part)]
	if f == nil {
		return fmt.Errorf("its part %s is missing", part)
	}
	// The zip reader fails a part that is longer than it declares.
	if a.unpacked += min(f.UncompressedSize64, maxUnpacked+1); a.unpacked > maxUnpacked {
		return tooLarge("it unpacks to over %d MB", maxUnpacked>>20)
	}
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	decoder := xml.NewDecoder(bufio.NewReader(r))
	var open []*node
	for depth, nodes := 0, 0; ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && depth == 0 {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			if depth++; len(open) > 0 || slices.Contains(names, t.Name.Local) {
				open = append(open, &node{name: t.Name.Local, attrs: t.Attr})
				nodes++
			}
		case xml.CharData:
			if len(open) > 0 {
				open[len(open)-1].text = append(open[len(open)-1].text, t...)
			}
		case xml.EndElement:
			if depth--; len(open) == 0 {
				break
			}
			n := open[len(open)-1]
			if open = open[:len(open)-1]; len(open) == 0 {
				visit(n)
				nodes = 0
			} else if n.name != "Fallback" { // repeats its sibling for older programs
				open[len(open)-1].children = append(open[len(open)-1].children, n)
			}
		}
		switch {
		case depth > maxDepth || nodes > maxNodes:
			return tooLarge("it has over %d levels, or %d elements in one table", maxDepth, maxNodes)
		case a.out.Len() > maxText:
			return tooMuchText()
		case a.ctx.Err() != nil:
			return a.ctx.Err()
		}
	}
}

// links are the relationships of one part.
type links struct {
	byID   map[string]string
	byKind map[string][]string
}

func (l links) first(kind string) string {
	if parts := l.byKind[kind]; len(parts) > 0 {
		return parts[0]
	}
	return ""
}

func (a *archive) links(part string) (links, error) {
	l := links{map[string]string{}, map[string][]string{}}
	dir, name := path.Split(part)
	list := dir + "_rels/" + name + ".rels"
	if a.parts[strings.ToLower(list)] == nil {
		return l, nil
	}
	return l, a.each(list, func(n *node) {
		target, absolute := strings.CutPrefix(n.attr("Target"), "/")
		if !absolute && n.attr("TargetMode") != "External" {
			target = path.Join(dir, target)
		}
		kind := path.Base(n.attr("Type"))
		l.byID[n.attr("Id")], l.byKind[kind] = target, append(l.byKind[kind], target)
	}, "Relationship")
}
