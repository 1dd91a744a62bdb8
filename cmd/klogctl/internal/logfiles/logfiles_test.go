package logfiles

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFind(t *testing.T) {
	const pod = "pods/ops_web-0_0a1b/app/"
	want := []Log{
		{"a.0.log", []string{"a.0.log"}},
		{"a.1.log", []string{"a.1.log"}},
		{"c-json.log", []string{"c-json.log.10.gz", "c-json.log.2.gz", "c-json.log.1", "c-json.log"}},
		{"kubelet.log", []string{"kubelet.log-20260309.gz", "kubelet.log-20260310"}},
		{"ops/web-0/app", []string{pod + "0.log.20260309-235959.gz", pod + "0.log.20260310-090000", pod + "0.log"}},
		{"ops/web-0/app (restart 1)", []string{pod + "1.log"}},
	}
	root := t.TempDir() + "/"
	files := []string{pod + "0.log.20260310-090000.gz", pod + "0.log.20260310-090000.tmp", ".git/index"}
	for _, log := range want {
		files = append(files, log.Files...)
	}
	for _, file := range files {
		if os.MkdirAll(filepath.Dir(root+file), 0o755) != nil || os.WriteFile(root+file, nil, 0o644) != nil {
			t.Fatal("cannot write", file)
		}
	}
	for name, target := range map[string]string{"b-link.log": pod + "0.log", "loop": ".", "dangling.log": "gone"} {
		if err := os.Symlink(target, root+name); err != nil {
			t.Fatal(err)
		}
	}

	var unreadable []string
	set := Find([]string{root, root + "a.0.log"}, func(path string, _ error) { unreadable = append(unreadable, path) })
	for _, log := range set.Logs {
		for i, file := range log.Files {
			log.Files[i] = strings.TrimPrefix(file, root)
		}
	}
	if diff := cmp.Diff(Set{Logs: want, Root: root}, set) + cmp.Diff([]string{root + "dangling.log"}, unreadable); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestCommonFolder(t *testing.T) {
	for paths, want := range map[string]string{"": "", "a.log": "", "x/a.log": "x/", "x/y/a x/yz/b": "x/", "/x/a y/b": "", "/x/a /y/b": "/"} {
		if got := commonFolder(strings.Fields(paths)); got != want {
			t.Errorf("commonFolder(%s) = %q, want %q", paths, got, want)
		}
	}
}
