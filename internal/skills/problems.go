package skills

import "kalo/internal/jsonfile"

// Problems names the files of trust and of review if they are broken. It writes nothing.
func (l *Library) Problems() (problems []string) {
	if _, err := l.trust.read(); err != nil {
		problems = append(problems, err.Error())
	}
	if _, err := jsonfile.Load(l.oversight.Record, new(record)); err != nil {
		problems = append(problems, l.oversight.unreadable(err).Error())
	}
	return problems
}
