package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const (
	libraryName   = "flb-filter_klog.so"
	linkName      = "out_klog_forward.so"
	multilineName = "klog-multiline.conf"
)

const installHelp = `Copy the plugin from beside this program into a folder.

Usage:
  klogctl install DIR

DIR is created if need be, and gets:
  ` + libraryName + `    the klog filter
  ` + linkName + `   a link to it, which loads the klog_forward output
  ` + multilineName + `   the optional multiline parser

Each file is replaced in one step, so it is safe to run again, also while
Fluent Bit has the library loaded.

Examples:
  klogctl install /plugins
  fluent-bit -e /plugins/` + libraryName + ` -c fluent-bit.conf

Exit status: 0 done, 1 a file could not be read or written, 2 wrong usage.
`

func runInstall(c console, args []string) error {
	operands, err := parseFlags(newFlagSet(), args)
	if err != nil {
		return err
	}
	if len(operands) != 1 || operands[0] == "" {
		return usagef("install takes one folder")
	}
	executable, err := os.Executable()
	if err == nil {
		executable, err = filepath.EvalSymlinks(executable)
	}
	if err != nil {
		return fmt.Errorf("cannot find this program's folder: %w", err)
	}
	if err := install(filepath.Dir(executable), operands[0]); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.out, "Installed %s, %s and %s in %s\n", libraryName, linkName, multilineName, operands[0])
	return err
}

// install makes all the files in a staging folder first, so that a failure
// leaves what was there. Renaming them, unlike writing over them, does not
// disturb a process that has the old library mapped.
func install(from, to string) (err error) {
	library, libraryErr := os.ReadFile(filepath.Join(from, libraryName))
	multiline, multilineErr := os.ReadFile(filepath.Join(from, multilineName))
	if err := errors.Join(libraryErr, multilineErr); err != nil {
		return fmt.Errorf("the plugin's files must be beside klogctl, as in dist/: %w", err)
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(to, ".klogctl-install-")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", to, errors.Unwrap(err))
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	if err := errors.Join(
		writeSynced(filepath.Join(staging, libraryName), library, 0o755),
		writeSynced(filepath.Join(staging, multilineName), multiline, 0o644),
		os.Symlink(libraryName, filepath.Join(staging, linkName)),
	); err != nil {
		return err
	}
	for _, name := range []string{libraryName, linkName, multilineName} {
		if err := os.Rename(filepath.Join(staging, name), filepath.Join(to, name)); err != nil {
			return fmt.Errorf("cannot replace %s: %w", filepath.Join(to, name), errors.Unwrap(err))
		}
	}
	return nil
}

// writeSynced sets mode whatever the umask: Fluent Bit may run as another user.
func writeSynced(path string, content []byte, mode os.FileMode) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
}
