// The generator logs through whichever klog the current directory's go.mod
// names, and writes each entry and its expected values to entries.jsonl there.
// Run it with `go generate` in test/upstream.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"log"
	"os"
	"strings"
)

type pairs map[string]string

type content struct {
	Severity string `json:"severity"`
	File     string `json:"file"`
	Message  string `json:"message"`
	Pairs    pairs  `json:"pairs,omitempty"`
}

var (
	logged   strings.Builder
	fixtures bytes.Buffer
)

// expect records what klog has just written.
func expect(want content) {
	encoder := json.NewEncoder(&fixtures)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(struct {
		Text string  `json:"text"`
		Want content `json:"want"`
	}{lastCopy(logged.String()), want}))
	logged.Reset()
}

// lastCopy allows for klog writing an entry once for each severity up to its own.
func lastCopy(text string) string {
	header, _, _ := strings.Cut(text, "] ")
	return text[strings.LastIndex(text, header):]
}

func capture(initFlags func(*flag.FlagSet), setOutput func(io.Writer)) {
	var flags flag.FlagSet
	initFlags(&flags)
	check(flags.Parse([]string{"-logtostderr=false", "-stderrthreshold=FATAL"}))
	setOutput(&logged)
}

type printf func(format string, args ...interface{})

func logPrintf(infof, warningf, errorf printf) {
	for _, message := range []string{
		"Caches are synced for demo ",
		"",
		`"demo-controller" is disabled`,
		`FLAG: --demo="5s"`,
		`probe of web-0 status=failure output="code 500"`,
		"dial tcp [::1]:443] refused after 15.4µs",
		`path C:\temp\new and a lone " quote`,
		"iptables failed:\nTry upgrading the kernel.\n\tDetails follow",
		`{"ts":1,"msg":"JSON in a message"}`,
	} {
		infof("%s", message)
		expect(content{"info", "main.go", message, nil})
	}
	warningf("%d of %d ready\n", 1, 3)
	expect(content{"warning", "main.go", "1 of 3 ready", nil})
	errorf("sync failed: %+v", map[string]int{"a": 1})
	expect(content{"error", "main.go", "sync failed: map[a:1]", nil})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	logAll()
	check(os.WriteFile("entries.jsonl", fixtures.Bytes(), 0o644))
}
