package main

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/vmihailenco/msgpack/v5"
)

const (
	steadyPerSecond = 50_000
	socketName      = "forward.sock"
)

// usage is what a whole process has used.
type usage struct {
	cpuSeconds, peakMB float64
}

func (b *bench) prepareInput(w workload) error {
	path := filepath.Join(b.dir, w.file)
	if err := os.WriteFile(path, nil, 0o600); err != nil || w.delivery != wholeFile {
		return err
	}
	return appendLines(path, w.line, 0, w.lines)
}

func configuration(w workload, c contender, output string) string {
	var text strings.Builder
	section := func(name, body string) {
		fmt.Fprintf(&text, "[%s]\n    %s\n", name, strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n    "))
	}
	// At full speed, a second between flushes piles up hundreds of megabytes, and
	// their page faults would count against whichever filter is the fastest.
	flush := "0.1"
	if w.delivery == steadyRate || w.defaultFlush {
		flush = "1"
	}
	section("SERVICE", "Flush "+flush+"\nGrace 1\nLog_Level error\nParsers_File parsers.conf")
	tail := "Name tail\nTag kube." + w.file + "\nPath " + w.file + "\nRead_From_Head On\n" + w.input
	switch w.delivery {
	case wholeFile:
		section("INPUT", "Exit_On_Eof On\n"+tail)
	case steadyRate:
		section("INPUT", tail)
	case oneAtATime:
		section("INPUT", "Name forward\nUnix_Path "+socketName)
	}
	for _, filter := range []string{w.before, c.filter} {
		if filter != "" {
			section("FILTER", filter+"\nMatch *")
		}
	}
	section("OUTPUT", output+"\nMatch *")
	return text.String()
}

// runFluentBit passes a workload through a contender, and returns what was printed.
func (b *bench) runFluentBit(w workload, c contender, output string) (usage, string, error) {
	if err := os.WriteFile(filepath.Join(b.dir, "bench.conf"), []byte(configuration(w, c, output)), 0o600); err != nil {
		return usage{}, "", err
	}
	cmd := exec.Command(b.host.Path, "-c", "bench.conf")
	if c.filter == klog.filter { // the others must not pay for loading it
		cmd.Args = append(cmd.Args, "-e", b.library)
	}
	var stdout strings.Builder
	cmd.Dir, cmd.Stdout = b.dir, &stdout

	var feed func() error
	switch w.delivery {
	case steadyRate:
		feed = func() error { return b.appendSteadily(w) }
		if err := b.prepareInput(w); err != nil {
			return usage{}, "", err
		}
	case oneAtATime:
		feed = func() error { return b.forwardEachLine(w) }
	}
	used, err := measure(cmd, feed)
	return used, stdout.String(), err
}

var peakPattern = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// measure runs cmd to its end, or until feed returns if there is one.
func measure(cmd *exec.Cmd, feed func() error) (used usage, err error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		return used, err
	}
	ended := make(chan error)
	go func() {
		var err error
		if feed != nil {
			err = errors.Join(feed(), cmd.Process.Signal(syscall.SIGTERM))
		}
		ended <- errors.Join(err, cmd.Wait())
	}()

	// The peak in rusage would include this process's own, from before the exec.
	for {
		select {
		case err := <-ended:
			if err != nil {
				return used, fmt.Errorf("%w\n%s", err, stderr.String())
			}
			used.cpuSeconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			return used, nil
		case <-time.After(50 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if match := peakPattern.FindSubmatch(status); match != nil {
				kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
				used.peakMB = kilobytes * 1024 / 1e6
			}
		}
	}
}

func (b *bench) appendSteadily(w workload) error {
	const settle, step = 1500 * time.Millisecond, steadyPerSecond / 100
	time.Sleep(settle)
	ticks := time.NewTicker(time.Second / 100)
	defer ticks.Stop()
	for first := 0; first < w.lines; first += step {
		<-ticks.C
		if err := appendLines(filepath.Join(b.dir, w.file), w.line, first, min(first+step, w.lines)); err != nil {
			return err
		}
	}
	time.Sleep(settle)
	return nil
}

// forwardMessage is the Forward protocol's Message mode, which the input
// passes to the filters as a chunk of one record.
type forwardMessage struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // msgpack reads the tag
	Tag      string
	Time     int64
	Record   map[string]string
	Options  map[string]string
}

func (b *bench) forwardEachLine(w workload) error {
	var conn net.Conn
	var err error
	for range 100 {
		if conn, err = net.Dial("unix", filepath.Join(b.dir, socketName)); err == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(10 * time.Minute)); err != nil {
		return err
	}

	out := bufio.NewWriter(conn)
	encoder := msgpack.NewEncoder(out)
	encoder.UseCompactInts(true)
	for i := range w.lines {
		message := forwardMessage{Tag: "kube.demo", Time: time.Now().Unix(), Record: map[string]string{"log": w.line(i)}, Options: map[string]string{}}
		if i == w.lines-1 {
			message.Options["chunk"] = "last"
		}
		if err := encoder.Encode(&message); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	var acknowledgement map[string]string
	err = msgpack.NewDecoder(conn).Decode(&acknowledgement)
	time.Sleep(1500 * time.Millisecond) // for the last flush
	return err
}
