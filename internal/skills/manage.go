package skills

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
	"kalo/internal/frontmatter"
	"kalo/internal/rpc"
)

const trashDir = ".trash"

// Register adds the skills.* methods.
func (l *Library) Register(r *rpc.Registry) {
	rpc.Method(r, "skills.list", func(_ context.Context, p ListSkills) (SkillCatalog, error) { return l.List(p.Workspace), nil })
	rpc.Method(r, "skills.get", method(l.Get))
	rpc.Method(r, "skills.save", method(l.Save))
	rpc.Method(r, "skills.import", method(l.Import))
	rpc.Method(r, "skills.delete", method(l.Delete))
	rpc.Method(r, "skills.restore", method(l.Restore))
	rpc.Method(r, "skills.trust", func(_ context.Context, p TrustSkill) (rpc.Empty, error) { return rpc.Empty{}, l.Trust(p) })
}

func method[P, R any](fn func(P) (R, error)) func(context.Context, P) (R, error) {
	return func(_ context.Context, p P) (R, error) { return fn(p) }
}

// ListSkills is the parameters of skills.list.
type ListSkills struct {
	Workspace string `json:"workspace,omitempty"` // whose project skills to include
}

// SkillCatalog is the result of skills.list.
type SkillCatalog struct {
	Skills   []Skill  `json:"skills"`
	Removed  []string `json:"removed"`  // built-in skills that the user deleted
	Problems []string `json:"problems"` // that belong to no one skill
}

// List returns every skill, usable or not, and those that are held in any workspace.
func (l *Library) List(workspace string) SkillCatalog {
	all, problems := l.gather(workspace, true)
	for _, s := range l.shelves(workspace) {
		if _, err := s.names(); err != nil {
			problems = append(problems, fmt.Sprintf("%s: %v", s.path(""), err))
		}
	}
	book, err := l.readLedger()
	if err != nil {
		problems = append(problems, err.Error())
	}
	catalog := SkillCatalog{[]Skill{}, append([]string{}, book.Removed...), append([]string{}, problems...)}
	for _, e := range all {
		catalog.Skills = append(catalog.Skills, e.Skill)
	}
	return catalog
}

// Ref names a skill.
type Ref struct {
	Name      string `json:"name"` // or its path, where two share a name
	Workspace string `json:"workspace,omitempty"`
}

// GetSkill is the parameters of skills.get.
type GetSkill struct {
	Ref
	File string `json:"file,omitempty"` // SKILL.md, if empty
}

// SkillDetail is the result of skills.get.
type SkillDetail struct {
	Skill   Skill    `json:"skill"`
	Files   []string `json:"files"`
	Content string   `json:"content"` // of the file that was asked for
}

// Get returns one file of a skill for a person to read, whatever the skill's status.
func (l *Library) Get(p GetSkill) (SkillDetail, error) {
	all, _ := l.gather(p.Workspace, true)
	e, c, err := l.fetch(all, p.Name)
	if err != nil {
		return SkillDetail{}, err
	}
	detail := SkillDetail{Skill: e.Skill, Files: []string{}}
	for _, f := range c.files {
		detail.Files = append(detail.Files, f.name)
	}
	if p.File == "" {
		detail.Content, _ = frontmatter.Text(c.main.data) // the skill's Error has the cause
		return detail, nil
	}
	detail.Content, err = textOf(c.files, p.File)
	return detail, err
}

func textOf(files []file, name string) (string, error) {
	i := slices.IndexFunc(files, func(f file) bool { return f.name == name })
	if i < 0 {
		return "", fault.NotFound.Errorf("the skill has no file %.200q; use one that it lists", name)
	}
	if files[i].unread != "" {
		return "", fault.Invalid.Errorf("%s %s", name, files[i].unread)
	}
	text, err := frontmatter.Text(files[i].data)
	if err != nil {
		return "", fault.Invalid.Errorf("%s is not UTF-8 text, so it cannot be shown", name)
	}
	return text, nil
}

// SaveSkill is the parameters of skills.save.
type SaveSkill struct {
	Name    string `json:"name,omitempty"` // of the skill to change; empty makes a new one
	Content string `json:"content"`        // the whole SKILL.md
	Hash    string `json:"hash,omitempty"` // if given, a skill that has changed since is left alone
}

// Save writes the SKILL.md of one of the user's skills.
func (l *Library) Save(p SaveSkill) (Skill, error) {
	if p.Name == "" {
		return l.add("", []file{{name: mainFile, data: []byte(p.Content)}})
	}
	l.changing.Lock()
	defer l.changing.Unlock()
	e, c, err := l.own(p.Name)
	if err != nil {
		return Skill{}, err
	}
	if p.Hash != "" && p.Hash != e.Hash {
		return Skill{}, fault.Conflict.Errorf("%s has changed since it was opened; open it again", e.Name)
	}
	if _, err := frontmatter.Text(c.main.data); err != nil || c.main.name == "" {
		return Skill{}, fault.Invalid.Errorf("%s", e.Error) // the person cannot have seen what would be lost
	}
	h, err := parse([]byte(p.Content), e.Name)
	if err != nil {
		return Skill{}, fault.Invalid.Errorf("%s: %w", mainFile, err)
	}
	if err := l.nameIsFree(h.name, e.Path); err != nil && h.name != e.Name {
		return Skill{}, err
	}
	write := func() error {
		return atomicfile.Write(filepath.Join(e.folder(), c.main.name), []byte(p.Content), 0o600)
	}
	if err := l.vouch(e.name, write); err != nil {
		return Skill{}, err
	}
	e, _, err = l.own(e.Path)
	return e.Skill, err
}

// own returns the one skill of that name in the home. A project's skills are changed in the project.
func (l *Library) own(name string) (entry, content, error) {
	all := l.entries("")
	if found, _ := called(all, name); len(found) > 1 {
		return entry{}, content{}, errNamesakes(found)
	}
	return l.fetch(all, name)
}

func errNamesakes(found []entry) error {
	return fault.Invalid.Errorf("%s and %s have the same name; give the path of one", found[0].Path, found[1].Path)
}

func (l *Library) nameIsFree(name, exceptPath string) error {
	found, _ := called(l.entries(""), name)
	if i := slices.IndexFunc(found, func(e entry) bool { return e.Path != exceptPath }); i >= 0 {
		return fault.Conflict.Errorf("the skill in %s is already called %s; delete it first, or use another name", found[i].Path, name)
	}
	return nil
}

// DeleteSkill is the parameters of skills.delete.
type DeleteSkill struct {
	Name string `json:"name"`
}

// DeletedSkill is the result of skills.delete.
type DeletedSkill struct {
	Trash string `json:"trash"` // where the skill is now
}

// Delete moves one of the user's skills to the trash. A built-in one stays away until it is restored.
func (l *Library) Delete(p DeleteSkill) (DeletedSkill, error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	e, _, err := l.own(p.Name)
	if err == nil && e.Origin == Builtin {
		err = l.amendLedger(func(book *ledger) error {
			if !slices.Contains(book.Removed, e.name) {
				book.Removed = append(book.Removed, e.name)
			}
			return nil
		})
	}
	if err != nil {
		return DeletedSkill{}, err
	}
	trash, err := l.discard(e.name)
	return DeletedSkill{trash}, err
}

func (l *Library) newTrashFolder() (string, error) {
	if err := os.MkdirAll(l.user.path(trashDir), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(l.user.path(trashDir), time.Now().Format("20060102-150405-"))
}

func (l *Library) discard(name string) (string, error) {
	dir, err := l.newTrashFolder()
	if err != nil {
		return "", err
	}
	target := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return "", err
	}
	return target, os.Rename(l.user.path(name), target)
}
