package skills

import (
	"path/filepath"

	"kalo/internal/atomicfile"
	"kalo/internal/frontmatter"
)

// Offered returns the skills that the model may read, by name.
func (l *Library) Offered(workspace string) (offered []Skill) {
	for _, e := range l.entries(workspace) {
		if e.Status == Ready && !e.Manual {
			offered = append(offered, e.Skill)
		}
	}
	return offered
}

// Body returns the instructions of a skill that is ready.
func (l *Library) Body(workspace, name string) (string, error) {
	_, c, err := l.use(l.entries(workspace), name)
	return c.body, err
}

// Rewrite is Save for text that the user did not type: the SKILL.md that it replaces is first copied to the trash.
func (l *Library) Rewrite(p SaveSkill) (Skill, error) {
	if p.Name == "" {
		return l.Save(p)
	}
	e, c, err := l.own(p.Name)
	if err != nil {
		return Skill{}, err
	}
	if text, _ := frontmatter.Text(c.main.data); text == p.Content {
		return e.Skill, nil
	}
	dir, err := l.newTrashFolder()
	if err != nil {
		return Skill{}, err
	}
	if err := atomicfile.Write(filepath.Join(dir, e.name, mainFile), c.main.data, 0o600); err != nil {
		return Skill{}, err
	}
	return l.Save(p)
}
