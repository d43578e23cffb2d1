package sandbox

import "os/exec"

// Detached prepares to run Kalo's own binary with name as its os.Args[0], apart
// from Kalo's terminal and signals. Unlike a Command it is not confined, and
// outlives Kalo. The Commands that it runs in turn end with it.
func Detached(name string, env []string) *exec.Cmd {
	self, err := executable()
	return &exec.Cmd{Path: self, Args: []string{name}, Env: append([]string{}, env...), SysProcAttr: apart(), Err: err}
}
