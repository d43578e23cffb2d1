package documents

import (
	"encoding/xml"
	"slices"
	"strconv"
)

// node is an XML element. Names go without their namespace, which differs
// between the strict and the transitional formats. A nil node is an empty one.
type node struct {
	name     string
	attrs    []xml.Attr
	children []*node
	text     []byte
}

func (n *node) attr(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.Name.Local == name {
				return a.Value
			}
		}
	}
	return ""
}

// linkID returns the relationship that n refers to; a plain id is another thing.
func (n *node) linkID() string {
	for _, a := range n.attrs {
		if a.Name.Local == "id" && a.Name.Space != "" {
			return a.Value
		}
	}
	return ""
}

// child follows a path of names.
func (n *node) child(names ...string) *node {
	for _, name := range names {
		if n == nil {
			break
		}
		i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == name })
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

// all returns the outermost descendants with one of these names.
func (n *node) all(names ...string) (found []*node) {
	if n == nil {
		return nil
	}
	for _, c := range n.children {
		if slices.Contains(names, c.name) {
			found = append(found, c)
		} else {
			found = append(found, c.all(names...)...)
		}
	}
	return found
}

// bounded reads an integer attribute; one that is absent reads as low.
func bounded(text string, low, high int) int {
	n, _ := strconv.Atoi(text)
	return min(max(n, low), high)
}
