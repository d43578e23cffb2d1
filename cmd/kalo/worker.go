package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"kalo/actors/evolver"
	"kalo/actors/evolver/crew"
	"kalo/config"
	"kalo/internal/sandbox"
	"kalo/persistence"
)

// workerOptions are the flags of kalo worker.
type workerOptions struct {
	worker           crew.Worker
	secretFile, only string
	unconfined       bool
}

func workerCommand() *cobra.Command {
	var o workerOptions
	cmd := &cobra.Command{
		Use:   "worker --join ADDRESS",
		Short: "Lend this machine to the program searches of another",
		Long: "Lend this machine to the program searches of another, whose workers.listen setting is ADDRESS.\n\n" +
			"The join secret comes from --secret-file, $" + config.JoinSecretVariable + " or agent/join-secret in this home.\n" +
			"Mutations use this machine's own model and key.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.worker.Home, "join", "", "the `address` where the home listens for workers")
	flags.StringVar(&o.secretFile, "secret-file", "", "a `file` that holds the join secret")
	flags.StringVar(&o.worker.Listen, "callback", "", "the `address` to listen on for the home (default a free port)")
	flags.StringVar(&o.worker.Name, "name", "", "what the home calls this worker (default the host's name)")
	flags.IntVar(&o.worker.Slots, "slots", min(runtime.NumCPU(), crew.MaxSlots), "the mutations and evals to run at once")
	flags.StringVar(&o.only, "only", "", "take only mutations, or only evals")
	flags.String("model", "", "the model, as provider/model")
	flags.BoolVar(&o.unconfined, "unconfined", false, "work even if this machine has no sandbox")
	return cmd
}

func (o *workerOptions) check() error {
	switch w := &o.worker; {
	case w.Home == "":
		return errors.New("say which home to work for, with --join HOST:PORT")
	case w.Slots < 1 || w.Slots > crew.MaxSlots:
		return fmt.Errorf("slots is %d; use a number from 1 to %d", w.Slots, crew.MaxSlots)
	case o.only != "" && o.only != "mutations" && o.only != "evals":
		return fmt.Errorf("only is %.40q; use mutations or evals", o.only)
	case !w.Sandboxed && !o.unconfined:
		return fmt.Errorf("this machine cannot confine the programs that it would run (%s); pass --unconfined to accept that", sandbox.Probe().Detail)
	}
	return nil
}

// configure fills in the worker from the flags and this machine's home.
func (o *workerOptions) configure(source *config.Source) error {
	w := &o.worker
	host, _ := os.Hostname() // the address tells workers apart too
	w.Name, w.Version, w.Dir = cmp.Or(w.Name, host), version, source.Home().Join("cache", "worker")
	w.Evals, w.Sandboxed = o.only != "mutations", sandbox.Probe().Files
	settings, err := source.Settings()
	if err := cmp.Or(o.check(), err, settings.CheckLink(w.Home)); err != nil {
		return err
	}
	if w.Secret, err = source.JoinSecret(o.secretFile); o.secretFile == "" && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no join secret; copy the home's agent/join-secret to %s, or set %s", source.JoinSecretFile(), config.JoinSecretVariable)
	} else if err != nil {
		return err
	}
	if o.secretFile != "" {
		file, err := filepath.Abs(o.secretFile)
		if err != nil {
			return err
		}
		w.Hidden = []string{file}
	}
	if o.only == "evals" {
		return nil
	}
	model, err := source.Model("")
	if err != nil {
		return fmt.Errorf("%w; a worker uses a model of its own, unless it has --only evals", err)
	}
	w.Model, w.Priced = model.Ref(), model.Price.Input+model.Price.Output > 0
	return nil
}

func (o *workerOptions) run(cmd *cobra.Command) error {
	source, err := sourceOf(cmd)
	if err != nil {
		return err
	}
	if err := o.configure(source); err != nil {
		return err
	}
	a, err := newApp(source, "", persistence.NewScratch())
	if err != nil {
		return err
	}
	w := &o.worker
	w.Trials, w.Mutator = a.trialRunner(), &evolver.Mutator{System: a.system}
	w.Say = func(line string) { cmd.PrintErrln(printable(line)) }
	a.kinds = append(a.kinds, w.Mutator.Kind())
	if err := a.start(); err != nil {
		return err
	}
	return errors.Join(w.Run(cmd.Context()), a.stop())
}
