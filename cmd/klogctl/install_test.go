package main

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func names(t *testing.T, folder string) (all []string) {
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

func TestInstall(t *testing.T) {
	dist, target := t.TempDir(), filepath.Join(t.TempDir(), "new", "plugins")
	program := writeFile(t, filepath.Join(dist, "klogctl"), readFile(t, klogctl(t).Path))
	must(t, os.Chmod(program, 0o755))
	onPath := filepath.Join(t.TempDir(), "klogctl")
	must(t, os.Symlink(program, onPath))
	install := func(target string) result {
		cmd := klogctl(t, "install", target)
		cmd.Path = onPath
		return finish(t, cmd)
	}

	writeFile(t, filepath.Join(dist, libraryName), "first")
	r := install(target)
	check(t, r.status, exitFailed)
	contains(t, r.err, multilineName, "beside klogctl")
	if _, err := os.Stat(target); err == nil {
		t.Error("a failed install made the folder")
	}

	writeFile(t, filepath.Join(dist, multilineName), "parser")
	check(t, install(target).status, exitDone)
	loaded, err := os.Open(filepath.Join(target, libraryName))
	must(t, err)
	defer loaded.Close()

	writeFile(t, filepath.Join(dist, libraryName), "second")
	check(t, install(target).status, exitDone)
	check(t, names(t, target), []string{libraryName, multilineName, linkName})
	check(t, readFile(t, filepath.Join(target, linkName)), "second")
	check(t, readFile(t, filepath.Join(target, multilineName)), "parser")
	link, err := os.Readlink(filepath.Join(target, linkName))
	must(t, err)
	check(t, link, libraryName)
	info, err := os.Stat(filepath.Join(target, libraryName))
	must(t, err)
	check(t, info.Mode(), 0o755)
	old, err := io.ReadAll(loaded)
	must(t, err)
	check(t, string(old), "first")

	check(t, install(dist).status, exitDone)
	check(t, readFile(t, filepath.Join(dist, libraryName)), "second")
	r = install(program)
	check(t, r.status, exitFailed)
	contains(t, r.err, "not a directory")
}
