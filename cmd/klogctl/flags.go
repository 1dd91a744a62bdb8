package main

import (
	"errors"
	"flag"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/option"
)

func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("klogctl", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// parseFlags returns the operands. Unlike the flag package alone, it accepts flags after them, up to "--".
func parseFlags(flags *flag.FlagSet, args []string) (operands []string, err error) {
	var literal []string
	if end := slices.Index(args, "--"); end >= 0 {
		args, literal = args[:end], args[end+1:]
	}
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError{err}
		}
		if flags.NArg() == 0 {
			return append(operands, literal...), nil
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

// filterFlags are the flags of the commands that run the filter.
type filterFlags struct {
	settings []option.Setting
	now      func() time.Time
}

func addFilterFlags(flags *flag.FlagSet) *filterFlags {
	f := &filterFlags{now: time.Now}
	flags.Func("p", "", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("want OPTION=VALUE")
		}
		f.settings = append(f.settings, option.Setting{Name: name, Value: value})
		return nil
	})
	flags.Func("now", "", func(text string) error {
		now, err := time.Parse(time.RFC3339, text)
		// A record's time has 32 bits of seconds.
		if err != nil || now.Unix() < 0 || now.Year() > 2105 {
			return errors.New("want an RFC 3339 time from 1970 to 2105, such as 2026-03-10T09:00:00Z")
		}
		f.now = func() time.Time { return now }
		return nil
	})
	return f
}

func (f *filterFlags) config() (option.Config, error) {
	config, err := option.Parse(f.settings)
	if err != nil {
		return config, usageError{err}
	}
	return config, nil
}

const nowFlagHelp = `  --now TIME        a time soon after the logs were written (RFC 3339; default:
                    the present). A klog header has no year; this gives it
`

// optionList names the filter's options, in lines that fit under a flag's description.
func optionList() string {
	const indent, width = "                   ", 79
	list, line := "", indent
	for _, name := range option.Names() {
		if len(line)+len(name)+2 > width {
			list, line = list+line+"\n", indent
		}
		line += " " + name + ","
	}
	return list + strings.TrimSuffix(line, ",") + "\n"
}
