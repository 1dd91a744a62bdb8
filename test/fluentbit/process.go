package fluentbit

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. It is generous because it only delays failures.
const patience = 90 * time.Second

// Process is a running Fluent Bit. It is killed when the test ends.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr string // file paths
	exited         chan struct{}
}

// Start runs the host in dir, with env added to the environment.
func (h Host) Start(t testing.TB, dir string, env []string, args ...string) *Process {
	t.Helper()
	logs := t.TempDir()
	p := &Process{
		t:      t,
		cmd:    exec.Command(h.Path, args...),
		stdout: filepath.Join(logs, "stdout"),
		stderr: filepath.Join(logs, "stderr"),
		exited: make(chan struct{}),
	}
	stdout, stderr := create(t, p.stdout), create(t, p.stderr)
	defer stdout.Close()
	defer stderr.Close()
	p.cmd.Dir, p.cmd.Env = dir, append(os.Environ(), env...)
	p.cmd.Stdout, p.cmd.Stderr = stdout, stderr
	// A group of its own lets the clean-up reach the child of --supervisor.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait() // Wait reports the outcome.
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = syscall.Kill(-p.Pid(), syscall.SIGKILL) // It may have ended already.
		<-p.exited
		if t.Failed() {
			log := p.Stderr()
			t.Logf("the end of Fluent Bit's standard error:\n%s", log[max(0, len(log)-4000):])
		}
	})
	return p
}

func create(t testing.TB, path string) *os.File {
	t.Helper()
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// Pid returns the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Stdout returns what the process has printed so far.
func (p *Process) Stdout() string { return p.read(p.stdout) }

// Stderr returns what the process has logged so far.
func (p *Process) Stderr() string { return p.read(p.stderr) }

func (p *Process) read(path string) string {
	p.t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		p.t.Fatal(err)
	}
	return string(data)
}

// Signal sends a signal to the process.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatalf("sending %v to Fluent Bit: %v", signal, err)
	}
}

// Await polls until done holds, and fails the test if the process ends first.
func (p *Process) Await(what string, done func() bool) {
	p.t.Helper()
	deadline := time.After(patience)
	for !done() {
		select {
		case <-p.exited:
			if !done() {
				p.t.Fatalf("Fluent Bit ended (%v) while waiting for %s", p.cmd.ProcessState, what)
			}
			return
		case <-deadline:
			p.t.Fatalf("timed out waiting for %s", what)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Wait returns once the process has ended.
func (p *Process) Wait() *os.ProcessState {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatal("Fluent Bit did not end")
	}
	return p.cmd.ProcessState
}

// Stop sends SIGTERM and expects a clean exit.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	if state := p.Wait(); !state.Success() {
		p.t.Fatalf("Fluent Bit ended with %v", state)
	}
}

// FreePort returns a TCP port that was free on loopback a moment ago.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}
