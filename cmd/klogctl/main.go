// Klogctl runs the klog filter without Fluent Bit: on saved logs, to try
// options, and to tell who held a lease when. It also installs the plugin.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/fluentbitklog/fluent-bit-klog/internal/version"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

const mainHelp = `klogctl reads Kubernetes logs with the code of Fluent Bit's klog filter.

Usage:
  klogctl enrich   [-p OPTION=VALUE]... [--now TIME] [--join] [PATH]...
  klogctl timeline [-p OPTION=VALUE]... [--now TIME] [--json | --html FILE] [PATH]...
  klogctl install  DIR
  klogctl prime    [FLAG]... STATE_FILE PATTERN
  klogctl version

Commands:
  enrich     print each line as JSON, with the fields that the filter adds
  timeline   show who held each lease, when, and why it ended
  install    copy the plugin into a folder
  prime      fill the state file from rotated logs, before Fluent Bit starts
  version    print the version

Examples:
  kubectl logs -f -n kube-system kube-scheduler-cp1 | klogctl enrich
  klogctl timeline incident-logs/

"klogctl COMMAND --help" says more about a command.
`

const versionHelp = `Print the version. The plugin of the same build logs it when Fluent Bit starts.

Usage:
  klogctl version

Example:
  klogctl version
`

// console is where a command reads and writes.
type console struct {
	in       io.Reader
	out, err io.Writer
}

func (c console) warn(message string) { fmt.Fprintln(c.err, "klogctl:", message) }

type command struct {
	help func() string
	run  func(c console, args []string) error
}

var commands = map[string]command{
	"enrich":   {enrichHelp, runEnrich},
	"timeline": {func() string { return timelineHelp }, runTimeline},
	"install":  {func() string { return installHelp }, runInstall},
	"prime":    {func() string { return primeHelp }, runPrime},
	"version":  {func() string { return versionHelp }, runVersion},
}

// usageError is a fault in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported fails a command that has already said what went wrong.
var errReported = errors.New("an input could not be read")

func main() {
	os.Exit(run(console{os.Stdin, os.Stdout, os.Stderr}, os.Args[1:]))
}

func run(c console, args []string) int {
	if len(args) == 0 {
		fmt.Fprint(c.err, mainHelp)
		return exitUsage
	}
	name, args := args[0], args[1:]
	switch name {
	case "help", "--help", "-help", "-h":
		if len(args) == 0 {
			fmt.Fprint(c.out, mainHelp)
			return exitDone
		}
		name, args = args[0], []string{"--help"}
	case "--version":
		name = "version"
	}
	cmd, ok := commands[name]
	if !ok {
		c.warn(fmt.Sprintf("unknown command %q: the commands are enrich, timeline, install, prime and version", name))
		return exitUsage
	}
	err := cmd.run(c, args)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(c.out, cmd.help())
		return exitDone
	case errors.As(err, new(usageError)):
		c.warn(fmt.Sprintf("%v\nSee \"klogctl %s --help\".", err, name))
		return exitUsage
	case !errors.Is(err, errReported):
		c.warn(err.Error())
	}
	return exitFailed
}

func runVersion(c console, args []string) error {
	operands, err := parseFlags(newFlagSet(), args)
	if err != nil {
		return err
	}
	if len(operands) > 0 {
		return usagef("version takes no arguments")
	}
	_, err = fmt.Fprintln(c.out, "klogctl", version.Version)
	return err
}

// collectEarly keeps lines of several MiB from doubling the heap with garbage.
func collectEarly() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(36 << 20)
	}
}
