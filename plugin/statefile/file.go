// Package statefile keeps a small file up to date from the background, so that
// a crash never leaves it half written and a slow disk holds nobody up for long.
package statefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// inUse holds the paths of the open Files. Two writers would undo each other.
var inUse sync.Map

// File is a state file that this process has the use of.
type File struct {
	path string
	warn func(message string)
	save func(path string, data []byte) error // replace, but for tests

	writer
}

// Open claims path and checks that it can be written. warn is told of damage
// and of failed writes, from any goroutine.
func Open(path string, warn func(message string)) (*File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	if _, taken := inUse.LoadOrStore(path, true); taken {
		return nil, fmt.Errorf("%s is in use by another instance; give each its own file", path)
	}
	f := &File{path: path, warn: warn, save: replace}

	// A full disk may clear, and must not stop a node's logs.
	if err := os.WriteFile(temporary(path), nil, 0o600); err != nil && !isDiskFull(err) {
		f.Close()
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	_ = os.Remove(temporary(path)) // The next write truncates it anyway.
	return f, nil
}

// Path returns the file's absolute path.
func (f *File) Path() string { return f.path }

// Load passes the file's contents, if it exists, to decode. A file that decode
// refuses is set aside under a new name.
func (f *File) Load(decode func(data []byte) error) error {
	data, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	refusal := decode(data)
	if refusal == nil {
		return nil
	}
	aside := f.path + ".unreadable-" + time.Now().UTC().Format("20060102T150405.000000000Z")
	if err := os.Rename(f.path, aside); err != nil {
		return fmt.Errorf("cannot read %s (%w) or set it aside: %w", f.path, refusal, err)
	}
	f.warn(fmt.Sprintf("state_file %s cannot be read (%v); it is set aside as %s, and election state starts empty", f.path, refusal, aside))
	return nil
}

// Close writes what is pending and releases the path.
func (f *File) Close() {
	f.stop()
	inUse.Delete(f.path)
}

func temporary(path string) string { return path + ".tmp" }

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// replace swaps in the new contents by a rename. It does not sync, which would
// make Save too slow to wait for. A killed process loses nothing by that. A power
// cut may, but on a node it also ends every process that the file describes.
func replace(path string, data []byte) error {
	if err := os.WriteFile(temporary(path), data, 0o600); err != nil {
		_ = os.Remove(temporary(path)) // Give the space back, if there is a file.
		return err
	}
	return os.Rename(temporary(path), path)
}
