package skills

import (
	"os"
	"path/filepath"
	"time"

	"kalo/internal/atomicfile"
	"kalo/internal/frontmatter"
)

// Offered returns the skills that the model may read, by name.
func (l *Library) Offered(workspace string) (offered []Skill) {
	all := l.entries(workspace)
	for _, e := range all {
		if e.Status == Ready && !e.Manual {
			offered = append(offered, e.Skill)
		}
	}
	return offered
}

// Body returns the instructions of a skill that is ready.
func (l *Library) Body(workspace, name string) (string, error) {
	all := l.entries(workspace)
	_, c, err := l.use(all, name)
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
	if err := os.MkdirAll(l.user.path(trashDir), 0o700); err != nil {
		return Skill{}, err
	}
	dir, err := os.MkdirTemp(l.user.path(trashDir), time.Now().Format("20060102-150405-"))
	if err != nil {
		return Skill{}, err
	}
	if err := atomicfile.Write(filepath.Join(dir, e.name, mainFile), c.main.data, 0o600); err != nil {
		return Skill{}, err
	}
	return l.Save(p)
}
