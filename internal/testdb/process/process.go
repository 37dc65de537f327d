//go:build linux

package process

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/berth/berth/internal/testdb"
)

// Process is a child that ends with its test at the latest.
type Process struct {
	*os.Process
	Dir string // its working directory

	tb     testing.TB
	output output
	exited chan struct{}
	code   int
}

type output struct {
	sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(text []byte) (int, error) {
	o.Lock()
	defer o.Unlock()
	return o.text.Write(text)
}

// Start runs a program in an empty directory, with only the environment given.
func Start(tb testing.TB, path string, env []string, args ...string) *Process {
	tb.Helper()
	p, cmd := &Process{tb: tb, Dir: tb.TempDir(), exited: make(chan struct{})}, exec.Command(path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Dir, append([]string{}, env...), &p.output, &p.output
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	p.Process = cmd.Process
	go func() {
		defer close(p.exited)
		_ = cmd.Wait()
		p.code = cmd.ProcessState.ExitCode()
	}()
	tb.Cleanup(func() {
		killedBefore := p.ended() && p.code < 0
		if p.Kill(); tb.Failed() && !killedBefore {
			text := p.Output()
			tb.Logf("process %d ended with:\n%s", p.Pid, text[max(0, len(text)-1500):])
		}
	})
	return p
}

// Output is all that the process has printed so far.
func (p *Process) Output() string {
	p.output.Lock()
	defer p.output.Unlock()
	return p.output.text.String()
}

// Await returns the submatches of a pattern, once the process has printed it.
func (p *Process) Await(pattern string) (match []string) {
	p.tb.Helper()
	expression := regexp.MustCompile(pattern)
	testdb.Eventually(p.tb, "the output "+pattern, func() bool {
		ended := p.ended()
		if match = expression.FindStringSubmatch(p.Output()); match == nil && ended {
			p.tb.Fatalf("the process ended without printing %s", pattern)
		}
		return match != nil
	})
	return match
}

// URL waits until a Berth server says where it is serving.
func (p *Process) URL() string {
	p.tb.Helper()
	return p.Await(`serving at (\S+)\n`)[1]
}

func (p *Process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Send sends a signal to a process that must still be running.
func (p *Process) Send(signal syscall.Signal) {
	p.tb.Helper()
	if err := p.Signal(signal); err != nil {
		p.tb.Fatalf("send %v: %v", signal, err)
	}
}

// Wait returns the exit code.
func (p *Process) Wait() int {
	p.tb.Helper()
	select {
	case <-p.exited:
	case <-time.After(testdb.Patience):
		p.tb.Fatal("the process did not end")
	}
	return p.code
}

// Kill is kill -9, and waits for the end.
func (p *Process) Kill() {
	p.tb.Helper()
	if err := p.Process.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
		p.tb.Error(err)
	}
	p.Wait()
}
