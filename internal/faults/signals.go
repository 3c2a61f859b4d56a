package faults

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
)

// signalEach strikes each write that matches, one an apply. Without a pattern, a clean run counts the writes first.
func (p play) signalEach(pattern *regexp.Regexp) {
	steps := 1
	if pattern.String() == "" {
		steps = p.countWrites()
	}
	for step := 1; step <= steps; step++ {
		p.Arrange()
		if !p.signal(pattern, step) && step == 1 {
			p.t.Fatalf("no write matched %q", pattern)
		}
		p.expectSettled()
	}
}

func (p play) countWrites() int {
	var writes atomic.Int64
	p.Arrange()
	p.Proxy.Handle(func(e *Exchange) {
		if e.Writes() {
			writes.Add(1)
		}
		e.Pass()
	})
	p.Folder.Apply(p.Options...)
	p.Proxy.Heal()
	p.Check()
	return max(int(writes.Load()), 1)
}

// signal strikes the matching write with this number, and recovers. It reports whether there was one, as a clean run may have met a conflict.
func (p play) signal(pattern *regexp.Regexp, step int) bool {
	kills, after := p.fault == KillBefore || p.fault == KillAfter, p.fault == KillAfter || p.fault == InterruptAfter
	var seen atomic.Int64
	reached, signalled := make(chan string, 1), make(chan struct{})
	release := sync.OnceFunc(func() { close(signalled) })
	defer release()
	p.Proxy.Handle(func(e *Exchange) {
		if !e.Writes() || !pattern.MatchString(e.String()) || seen.Add(1) != int64(step) {
			e.Pass()
			return
		}
		if after {
			e.Forward()
		}
		reached <- e.String()
		if <-signalled; !after && !kills {
			e.Forward()
		}
		e.Deliver()
	})

	apply, struck := p.Folder.StartApply(p.Options...), ""
	select {
	case <-apply.Done():
	case struck = <-reached:
		p.t.Logf("injected 1 %s at write %d, %s", p.fault, step, struck)
		if kills {
			apply.Kill()
		} else {
			apply.Interrupt()
		}
	}
	release()
	ok, errors := apply.Wait()
	p.Proxy.Heal()
	switch {
	case struck == "" && !ok:
		p.t.Fatalf("the apply failed before write %d: %s", step, errors)
	case kills:
		p.recoverFromKill()
	default:
		if p.Interrupted != nil {
			p.Interrupted()
		}
		// Ctrl-C lets the provider save what it made, so there is never anything to import.
		p.Folder.Apply(p.Options...)
	}
	return struck != ""
}

var printedImport = regexp.MustCompile(`import \{ to = (\w+)\.\S+ (id = "[^"]+") \}`)

// recoverFromKill applies again, with the import block that the provider prints if it does. The resource must be called "it".
func (p play) recoverFromKill() {
	if p.Relent != nil {
		p.Relent()
	}
	ok, errors := p.Folder.StartApply(p.Options...).Wait()
	if ok {
		return
	}
	printed := printedImport.FindStringSubmatch(errors)
	if printed == nil || !strings.Contains(errors, "already exists") {
		p.t.Fatalf("the next apply neither converged nor said what to import: %s", errors)
	}
	p.t.Logf("imported %s", printed[2])
	p.Folder.WriteFile("import.tf", fmt.Sprintf("import {\n  to = %s.it\n  %s\n}\n", printed[1], printed[2]))
	p.Folder.Apply(p.Options...)
	if err := os.Remove(p.Folder.Path("import.tf")); err != nil {
		p.t.Fatal(err)
	}
}
