package clitest

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"syscall"
)

// Running is an apply in the background. It has a process group of its own, which holds the CLI and its providers.
type Running struct {
	folder  *Folder
	process *process
}

// StartApply starts an apply, and does not wait for it.
func (f *Folder) StartApply(options ...string) Running {
	f.t.Helper()
	return Running{f, f.startWith(&syscall.SysProcAttr{Setpgid: true}, applyArgs(options...))}
}

// Done is closed once the CLI has exited.
func (r Running) Done() <-chan struct{} { return r.process.done }

func (r Running) signal(signal syscall.Signal) {
	r.folder.t.Helper()
	if err := syscall.Kill(-r.process.Process.Pid, signal); err != nil {
		r.folder.t.Fatal(err)
	}
}

// Kill ends the CLI and its providers at once, as a lost machine would.
func (r Running) Kill() { r.folder.t.Helper(); r.signal(syscall.SIGKILL); <-r.Done() }

// Interrupt presses Ctrl-C, and returns once the CLI has taken note.
func (r Running) Interrupt() {
	r.folder.t.Helper()
	r.signal(syscall.SIGINT)
	Eventually(r.folder.t, func() error {
		select {
		case <-r.Done():
			return nil
		default:
		}
		if !strings.Contains(r.process.stdout.String(), "Stopping operation") {
			return errors.New("the CLI has not reacted to Ctrl-C")
		}
		return nil
	})
}

// Wait returns whether the apply succeeded, and its errors on one line.
func (r Running) Wait() (ok bool, errors string) {
	r.folder.t.Helper()
	const killed = -1
	p := r.folder.finish(r.process, succeeded, failed, killed)
	return p.ProcessState.Success(), unwrapped(&p.stderr)
}

// output can be read while a process writes to it.
type output struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(text []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.buffer.Write(text)
}

func (o *output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.buffer.String()
}

func (o *output) Bytes() []byte { return []byte(o.String()) }
