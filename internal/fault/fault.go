// Package fault gives errors the stable codes that RPC clients act on.
package fault

import (
	"errors"
	"fmt"
)

// Code classes an error. It is itself an error, so errors.Is(err, fault.NotFound) works.
type Code string

// The codes that clients may rely on.
const (
	Invalid     Code = "invalid"
	NotFound    Code = "not_found"
	Conflict    Code = "conflict"
	MailboxFull Code = "mailbox_full"
	TooOld      Code = "too_old"
	TooLarge    Code = "too_large"
	DiskFull    Code = "disk_full"
	Unavailable Code = "unavailable"
	Internal    Code = "internal"
)

func (c Code) Error() string { return string(c) }

// Errorf formats an error that carries the code without showing it.
func (c Code) Errorf(format string, args ...any) error {
	return coded{c, fmt.Errorf(format, args...)}
}

// CodeOf returns the code that err carries, or Internal.
func CodeOf(err error) Code {
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	return Internal
}

type coded struct {
	code Code
	error
}

func (c coded) Unwrap() []error { return []error{c.code, c.error} }
