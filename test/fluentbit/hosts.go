// Package fluentbit runs a real Fluent Bit for this project's tests.
package fluentbit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Host is one Fluent Bit executable.
type Host struct {
	Path    string
	Version string // such as "5.1.1"
}

var versionPattern = regexp.MustCompile(`Fluent Bit v(\S+)`)

// Find returns the executables listed in FLUENT_BIT, or else the one on PATH.
// The list is separated by colons, commas or spaces. No host is not an error,
// but a listed one that does not run is.
func Find() ([]Host, error) {
	paths := strings.FieldsFunc(os.Getenv("FLUENT_BIT"), func(r rune) bool {
		return r == ':' || r == ',' || r == ' '
	})
	if len(paths) == 0 {
		if path, err := exec.LookPath("fluent-bit"); err == nil {
			paths = []string{path}
		}
	}
	var hosts []Host
	for _, path := range paths {
		out, err := exec.Command(path, "--version").Output()
		if err != nil {
			return nil, fmt.Errorf("running %s --version: %w", path, err)
		}
		match := versionPattern.FindSubmatch(out)
		if match == nil {
			return nil, fmt.Errorf("%s is not Fluent Bit: it printed %q", path, out)
		}
		hosts = append(hosts, Host{Path: path, Version: string(match[1])})
	}
	return hosts, nil
}

// Each runs test once for every host, and skips if there is none.
func Each(t *testing.T, test func(t *testing.T, host Host)) {
	t.Helper()
	hosts, err := Find()
	if err != nil {
		t.Fatal(err)
	}
	if len(hosts) == 0 {
		t.Skip("SKIPPED: no Fluent Bit. Put fluent-bit on PATH or set FLUENT_BIT")
	}
	for _, host := range hosts {
		t.Run(host.Version, func(t *testing.T) { test(t, host) })
	}
}

// Repo returns the absolute path of a file in the checkout, which must exist.
func Repo(t testing.TB, path string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !exists(filepath.Join(dir, "LICENSE")) {
		if dir == filepath.Dir(dir) {
			t.Fatal("the test is not running inside the checkout")
		}
		dir = filepath.Dir(dir)
	}
	full := filepath.Join(dir, path)
	if !exists(full) {
		t.Fatalf("%s is missing; `make test` builds what the tests need", full)
	}
	return full
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
