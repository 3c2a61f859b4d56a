package clitest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// commandTimeout is shorter than the provider's default timeouts, so a wait that should have ended early fails the test.
const commandTimeout = 3 * time.Minute

// The CLI's exit codes.
const (
	succeeded  = 0
	failed     = 1
	hasChanges = 2
)

type process struct {
	*exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

func (f *Folder) start(args ...string) *process { f.t.Helper(); return f.startWith(nil, args) }

func (f *Folder) startWith(attributes *syscall.SysProcAttr, args []string) *process {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	p := &process{Cmd: exec.CommandContext(ctx, f.program, args...), done: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr = f.dir, f.env, &p.stdout, &p.stderr
	p.SysProcAttr = attributes
	// A CLI that is killed outright leaves its provider running.
	p.Cancel, p.WaitDelay = func() error { return p.Process.Signal(os.Interrupt) }, 20*time.Second
	if err := p.Start(); err != nil {
		cancel()
		f.t.Fatal(err)
	}
	go func() {
		defer close(p.done)
		if _ = p.Wait(); errors.Is(ctx.Err(), context.DeadlineExceeded) {
			f.t.Errorf("%s was still running after %s", p, commandTimeout)
		}
	}()
	f.t.Cleanup(func() { cancel(); <-p.done })
	return p
}

// finish waits for the process, which must exit with one of the codes.
func (f *Folder) finish(p *process, codes ...int) *process {
	f.t.Helper()
	<-p.done
	output := p.stdout.String() + p.stderr.String()
	f.transcript.WriteString(output)
	if code := p.ProcessState.ExitCode(); !slices.Contains(codes, code) {
		f.t.Fatalf("%s exited with %d, want %v\n%s\nmain.tf:\n%s", strings.Join(p.Args[1:], " "), code, codes, output, f.ReadFile("main.tf"))
	}
	return p
}

// unwrapped turns each run of white space into one space, as the CLI breaks lines wherever they get long.
func unwrapped(text *output) string {
	return strings.Join(strings.Fields(text.String()), " ")
}

// Run runs a command that must succeed, and returns its output, warnings included, on one line.
func (f *Folder) Run(args ...string) string {
	f.t.Helper()
	return unwrapped(&f.finish(f.start(args...), succeeded).stdout)
}

// RunFails runs a command that must fail, and returns its errors on one line.
// The plan is left out, so that a test cannot find its own configuration there.
func (f *Folder) RunFails(args ...string) string {
	f.t.Helper()
	return unwrapped(&f.finish(f.start(args...), failed).stderr)
}

// Transcript returns everything that the commands so far have printed.
func (f *Folder) Transcript() string { return f.transcript.String() }

// Validate returns the configuration's errors and warnings.
func (f *Folder) Validate() []tfjson.Diagnostic {
	f.t.Helper()
	var result tfjson.ValidateOutput
	f.unmarshal(f.finish(f.start("validate", "-json"), succeeded, failed).stdout.Bytes(), &result)
	return result.Diagnostics
}

func applyArgs(options ...string) []string {
	return append([]string{"apply", "-auto-approve"}, options...)
}

// Apply plans and applies, as [Folder.Run].
func (f *Folder) Apply(options ...string) string {
	f.t.Helper()
	return f.Run(applyArgs(options...)...)
}

// ApplyFails plans and applies, as [Folder.RunFails].
func (f *Folder) ApplyFails(options ...string) string {
	f.t.Helper()
	return f.RunFails(applyArgs(options...)...)
}

// Destroy removes everything in the state.
func (f *Folder) Destroy() { f.t.Helper(); f.Apply("-destroy") }

// InterruptApply starts an apply, presses Ctrl-C once underway returns nil, and returns the errors on one line.
func (f *Folder) InterruptApply(underway func() error) string {
	f.t.Helper()
	p := f.start(applyArgs()...)
	Eventually(f.t, func() error {
		select {
		case <-p.done:
			f.t.Fatalf("apply ended before it could be interrupted\n%s%s", &p.stdout, &p.stderr)
		default:
		}
		return underway()
	})
	if err := p.Process.Signal(os.Interrupt); err != nil {
		f.t.Fatal(err)
	}
	return unwrapped(&f.finish(p, failed).stderr)
}
