package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"kalo/config"
	"kalo/internal/fault"
	"kalo/internal/mask"
)

const (
	pairTimeout = 30 * time.Second
	maxField    = 2048
	codeLength  = 8 // 40 bits
)

// keep saves an account. Who is obeyed stays as it was only if the owner, or else the bot, is the same.
func (l *link) keep(account Account) error {
	_, listens := l.service.Open(account, &notes{path: l.notesFile()}).(Listener)
	err := l.hub.Config.EditChannel(l.Name, func(c *config.Channel) {
		if account.Owner == "" && account.Bot != "" && account.Bot == c.Bot {
			account.Owner = c.Owner
		}
		if account.Owner != c.Owner || c.Owner == "" {
			c.Allow = nil
		}
		c.Off, c.Owner, c.Bot, c.Values, c.Secrets, c.Code = false, account.Owner, account.Bot, account.Values, account.Secrets, ""
		if c.Owner == "" && listens {
			c.Code = rand.Text()[:codeLength]
		}
	})
	if err != nil {
		return err
	}
	return l.refresh(true)
}

func (l *link) unpair() error {
	l.cancelScan()
	if err := l.hub.Config.EditChannel(l.Name, func(c *config.Channel) { *c = config.Channel{Topics: c.Topics} }); err != nil {
		return err
	}
	if err := os.Remove(l.notesFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := l.refresh(true); err != nil {
		return err
	}
	if err := l.hub.system().Send(l.path(), unpaired{}); err != nil && !errors.Is(err, fault.NotFound) {
		return err
	}
	return l.hub.Gateway.Abandon(l.Name, l.Title+" was unpaired")
}

// adopt takes over an older home's account.
func (l *link) adopt() {
	adopter, ok := l.service.(Adopter)
	if !ok {
		return
	}
	var reason string
	if _, known := l.hub.Config.Channel(l.Name); !known {
		account, found, err := adopter.Adopt()
		if found && err == nil {
			err = l.keep(account)
		}
		if err != nil {
			reason = l.explain(err).Reason
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unadopted = reason
}

func (l *link) pair(ctx context.Context, typed map[string]string) error {
	pairer, ok := l.service.(FormPairer)
	if !ok {
		return fault.Invalid.Errorf("%s is paired by scanning a QR code", l.Title)
	}
	form, secrets := map[string]string{}, []string{}
	for _, field := range l.Fields {
		value := strings.TrimSpace(typed[field.Key])
		if value == "" && len(field.Choices) > 0 {
			value = field.Choices[0]
		}
		switch {
		case value == "" && !field.Optional:
			return fault.Invalid.Errorf("%s needs its %s (%s)", l.Title, field.Label, field.Key)
		case len(value) > maxField || strings.ContainsAny(value, "\r\n"):
			return fault.Invalid.Errorf("the %s must be one line of at most %d bytes; copy it again", field.Label, maxField)
		case len(field.Choices) > 0 && !slices.Contains(field.Choices, value):
			return fault.Invalid.Errorf("the %s must be one of %s", field.Label, strings.Join(field.Choices, ", "))
		}
		if form[field.Key] = value; field.Secret && value != "" {
			secrets = append(secrets, value)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, pairTimeout)
	defer cancel()
	account, err := pairer.Pair(ctx, form)
	if err != nil {
		// These secrets are not saved, so nothing else knows to mask them.
		return fault.Invalid.Errorf("%s", l.explain(errors.New(mask.Text(err.Error(), secrets))).Reason)
	}
	l.cancelScan()
	return l.keep(account)
}
