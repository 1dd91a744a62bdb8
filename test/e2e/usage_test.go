package e2e_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
)

// usage is what a process holds. Memory is in MiB.
type usage struct {
	heap           float64 // resident and anonymous, so without chunk files
	peak           float64 // resident
	threads, files int
}

func (r *rig) usage() usage {
	r.t.Helper()
	process := fmt.Sprintf("/proc/%d/", r.Pid())
	status, err := os.ReadFile(process + "status")
	must(r.t, err)
	number := func(name string) int {
		match := regexp.MustCompile(name + `:\s+(\d+)`).FindSubmatch(status)
		if match == nil {
			r.t.Fatalf("the process has no %s; it may have ended", name)
		}
		n, err := strconv.Atoi(string(match[1]))
		must(r.t, err)
		return n
	}
	files, err := os.ReadDir(process + "fd")
	must(r.t, err)
	return usage{float64(number("RssAnon")) / 1024, float64(number("VmHWM")) / 1024, number("Threads"), len(files)}
}
