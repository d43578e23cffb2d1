package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"kalo/config"
	"kalo/internal/atomicfile"
	"kalo/internal/retention"
	"kalo/persistence"
)

const onlyWorkInFlight = "Work that was in flight is lost; transcripts, notes, schedules and reminders are whole."

// receiptFile lists the store's tables that were found sound, so that a start does not
// read them again. It also tells a deleted store from a first start. No backup holds it.
func receiptFile(home config.Home) string { return filepath.Join(home.Run(), "checked-tables") }

// openStore opens the store in the home, whose lock the caller holds, or else the one in memory.
func (a *app) openStore(memory *persistence.Memory) (err error) {
	home := a.source.Home()
	options := persistence.Options{Dir: home.State(), Memory: memory, Fatal: exit}
	if memory == nil {
		if a.setAside, err = prepareStore(home); err != nil {
			return err
		}
		options.Fatal = func(err error) {
			_ = os.Truncate(receiptFile(home), 0) // so that the next start reads every table
			exit(err)
		}
	}
	a.store, err = persistence.Open(options)
	return err
}

// closeStore checks the tables that a server has made, while nobody waits for it.
func (a *app) closeStore() error {
	err := a.store.Close()
	if err == nil && a.serving() {
		_ = checkStore(a.source.Home()) // the next start finds the same, and deals with it
	}
	return err
}

func checkStore(home config.Home) error {
	// A receipt that is lost or cut short costs only time.
	earlier, _ := os.ReadFile(receiptFile(home))
	receipt, err := persistence.VerifyChanged(home.State(), string(earlier))
	if err == nil && (receipt == "" || receipt != string(earlier)) {
		_ = os.WriteFile(receiptFile(home), []byte(receipt), 0o600)
	}
	return err
}

// prepareStore makes state/ fit to open, and returns a sentence if it had to set it aside.
func prepareStore(home config.Home) (setAside string, err error) {
	_, receiptErr := os.Stat(receiptFile(home))
	if _, err := os.Lstat(home.State()); errors.Is(err, fs.ErrNotExist) && receiptErr == nil {
		fmt.Fprintf(os.Stderr, "kalo: %s was deleted, so Kalo starts a new one. %s\n", home.State(), onlyWorkInFlight)
	}
	damage := checkStore(home)
	if !errors.Is(damage, persistence.ErrDamaged) {
		return "", damage
	}
	dir, err := moveAside(home)
	if err != nil {
		return "", fmt.Errorf("%w, and cannot be set aside (%w); delete it and start again", damage, err)
	}
	setAside = fmt.Sprintf("%v, so it was set aside in %s. %s", damage, dir, onlyWorkInFlight)
	fmt.Fprintln(os.Stderr, "kalo:", setAside)
	return setAside, nil
}

func moveAside(home config.Home) (dir string, err error) {
	if err := os.MkdirAll(home.DamagedState(), 0o700); err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(home.DamagedState(), time.Now().Format("20060102-150405-")); err != nil {
		return "", err
	}
	if err := os.Rename(home.State(), filepath.Join(dir, "state")); err != nil {
		return "", errors.Join(err, os.Remove(dir))
	}
	return dir, atomicfile.SyncDir(string(home))
}

// wireUpkeep tells of a store that was set aside, and keeps the home's folders within their bounds.
func (a *app) wireUpkeep() {
	if a.setAside != "" {
		a.problems = append(a.problems, func() []string { return []string{a.setAside} })
	}
	if a.serving() {
		a.onStart = append(a.onStart, func() error {
			ctx, cancel := context.WithCancel(context.Background())
			a.onStop = append(a.onStop, cancel)
			go retention.Keep(ctx, retention.Rules(a.source.Home()))
			go retention.SweepDrafts(ctx, string(a.source.Home()))
			return nil
		})
	}
}
