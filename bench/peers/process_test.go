//go:build peers && linux

package peers

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// clockTick is the unit of the times in /proc/PID/stat.
const clockTick = 10 * time.Millisecond

// A process is a running command, with all its descendants.
type process struct {
	cmd   *exec.Cmd
	stdin io.Writer
}

// start runs a command until it is killed or the test ends.
func (s *site) start(stdout io.Writer, args ...string) *process {
	cmd := s.command(context.Background(), args...)
	cmd.Stdout = stdout
	stdin, err := cmd.StdinPipe()
	s.check(err)
	s.check(cmd.Start())
	p := &process{cmd, stdin}
	s.running = p
	s.t.Cleanup(func() {
		if cmd.ProcessState == nil {
			s.check(p.kill())
		}
	})
	return p
}

// tree returns the process and its descendants, parents first.
func (p *process) tree() ([]procfs.ProcStat, error) {
	all, err := procfs.AllProcs()
	if err != nil {
		return nil, err
	}
	children := map[int][]procfs.ProcStat{}
	var tree []procfs.ProcStat
	for _, proc := range all {
		stat, err := proc.Stat()
		if err != nil {
			continue // it has just ended
		}
		children[stat.PPID] = append(children[stat.PPID], stat)
		if stat.PID == p.cmd.Process.Pid && stat.State != "Z" {
			tree = append(tree, stat)
		}
	}
	if len(tree) == 0 {
		return nil, errors.New("the server has exited")
	}
	for i := 0; i < len(tree); i++ {
		tree = slices.Concat(tree, children[tree[i].PID])
	}
	return tree, nil
}

// kill does what kill -9 does, to the whole tree.
func (p *process) kill() error {
	tree, err := p.tree()
	for _, stat := range tree {
		_ = syscall.Kill(stat.PID, syscall.SIGKILL) // it may have ended with its parent
	}
	_ = p.cmd.Wait() // it reports the signal
	return err
}

// cpuTime includes threads and children that have ended.
func (p *process) cpuTime() (total time.Duration, err error) {
	tree, err := p.tree()
	for _, stat := range tree {
		// This is the clock of clock_getcpuclockid(3). Ticks are too coarse for 50 short steps.
		var own unix.Timespec
		if unix.ClockGettime(int32(^stat.PID<<3|2), &own) == nil {
			total += time.Duration(own.Nano())
		}
		total += time.Duration(stat.CUTime+stat.CSTime) * clockTick
	}
	return total, err
}

func (p *process) residentBytes() (total int, err error) {
	tree, err := p.tree()
	for _, stat := range tree {
		total += stat.ResidentMemory()
	}
	return total, err
}
