// Package logfiles finds the logs under some paths, and puts the rotated files of each in order.
package logfiles

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Log is what one process, or one after another, wrote to one place.
type Log struct {
	Name  string
	Files []string // the oldest first
}

// Set is the logs that were found.
type Set struct {
	Logs []Log
	// Root is the deepest folder that has all the files, with its final separator.
	Root string
	// Bytes is the size of the regular files.
	Bytes int64
}

// Find searches folders to any depth, following links, and takes a file once
// however many ways lead to it. It passes what cannot be read to unreadable.
func Find(paths []string, unreadable func(path string, err error)) Set {
	f := finder{seen: map[string]bool{}, unreadable: unreadable}
	for _, path := range paths {
		f.visit(filepath.Clean(path), true)
	}
	// /var/log/containers has links to the newest files of /var/log/pods. Those belong with their rotations.
	for _, link := range f.links {
		f.take(link.path, link.size)
	}
	set := Set{Root: commonFolder(f.files), Bytes: f.bytes}
	for _, rotations := range groupRotations(f.files) {
		log := Log{Name: logName(rotations[0].log, set.Root)}
		for _, file := range rotations {
			log.Files = append(log.Files, file.path)
		}
		set.Logs = append(set.Logs, log)
	}
	return set
}

type link struct {
	path string
	size int64
}

type finder struct {
	seen       map[string]bool
	files      []string
	links      []link
	bytes      int64
	unreadable func(path string, err error)
}

func (f *finder) visit(path string, named bool) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		f.unreadable(path, err)
	case info.IsDir():
		f.search(path)
	case !info.Mode().IsRegular():
		if named { // a pipe that was merely found might never end
			f.take(path, 0)
		}
	case isLink(path):
		f.links = append(f.links, link{path, info.Size()})
	default:
		f.take(path, info.Size())
	}
}

func (f *finder) search(folder string) {
	if !f.firstVisit(folder) {
		return
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		f.unreadable(folder, err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			f.visit(filepath.Join(folder, entry.Name()), false)
		}
	}
}

func (f *finder) take(path string, size int64) {
	if f.firstVisit(path) {
		f.files, f.bytes = append(f.files, path), f.bytes+size
	}
}

func (f *finder) firstVisit(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	first := !f.seen[path]
	f.seen[path] = true
	return first
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// rotation is a file's place in its log.
type rotation struct {
	path string
	log  string // the path of the file that is being written
	date string // the kubelet's and logrotate's suffix; the later, the newer
	back int    // Docker's and logrotate's suffix; the higher, the older
}

var rotatedName = regexp.MustCompile(`^(.*\.log)(?:[.-](\d{8}(?:-?\d{2,10})?)|\.(\d{1,4}))(?:\.gz|\.tmp)?$`)

func groupRotations(paths []string) (logs [][]rotation) {
	index := map[string]int{}
	for _, path := range paths {
		file := rotation{path: path, log: path}
		if parts := rotatedName.FindStringSubmatch(path); parts != nil {
			file.log, file.date = parts[1], parts[2]
			if back, err := strconv.Atoi(parts[3]); err == nil {
				file.back = back + 1
			}
		}
		if _, ok := index[file.log]; !ok {
			index[file.log], logs = len(logs), append(logs, nil)
		}
		logs[index[file.log]] = append(logs[index[file.log]], file)
	}
	for i, files := range logs {
		age := func(a, b rotation) int {
			const newest = "~"
			return cmp.Or(cmp.Compare(b.back, a.back), cmp.Compare(cmp.Or(a.date, newest), cmp.Or(b.date, newest)))
		}
		// While a file is being compressed it is there twice, and the plain one is whole.
		slices.SortFunc(files, func(a, b rotation) int { return cmp.Or(age(a, b), cmp.Compare(len(a.path), len(b.path))) })
		logs[i] = slices.CompactFunc(files, func(a, b rotation) bool { return age(a, b) == 0 })
	}
	return logs
}

var podLogPath = regexp.MustCompile(`(?:^|/)([a-z0-9-]+)_([a-z0-9.-]+)_[\w-]+/([a-z0-9-]+)/(\d+)\.log$`)

// logName is namespace/pod/container for the kubelet's files, and else the path below root.
func logName(path, root string) string {
	parts := podLogPath.FindStringSubmatch(filepath.ToSlash(path))
	if parts == nil {
		return strings.TrimPrefix(path, root)
	}
	name := strings.Join(parts[1:4], "/")
	if parts[4] != "0" {
		name += " (restart " + parts[4] + ")"
	}
	return name
}

func commonFolder(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	root, _ := filepath.Split(paths[0])
	for _, path := range paths[1:] {
		for !strings.HasPrefix(path, root) {
			root, _ = filepath.Split(root[:len(root)-1])
		}
	}
	return root
}
