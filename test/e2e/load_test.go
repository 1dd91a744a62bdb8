package e2e_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// lineBytes, with the line end, divides a page. Up to 4.2, tail saves a position
// in mid-line if a read ends there, and tears that line when it starts again.
const lineBytes = 128

var (
	zeros         = strings.Repeat("0", lineBytes)
	numberedHeads = [2]string{logLine(1, 1, `demo.go:40] "Syncing" pod="ops/demo" n=`), logLine(1, 1, "demo.go:41] Synced ")}
	leaderLine    = (logLine(1, 0, acquired) + zeros)[:lineBytes-1]
)

// numberedLine returns one of a few kinds of line, with its number at the end.
func numberedLine(n int) string {
	head, number := numberedHeads[n%2], strconv.Itoa(n)
	if n%5 == 0 {
		head = "not klog "
	}
	return head + zeros[1+len(head)+len(number):] + number
}

func numberedLines(from, count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = numberedLine(from + i)
	}
	return lines
}

// counter is an HTTP server that checks numbered records, in any order.
type counter struct {
	t    *testing.T
	port int
	// state is the leader_state that klog records must have.
	state    string
	filtered bool

	mu             sync.Mutex
	seen           []bool
	count, doubled int
}

func newCounter(t *testing.T, total int, filtered bool, state string) *counter {
	c := &counter{t: t, seen: make([]bool, total), filtered: filtered, state: state}
	server := httptest.NewServer(c) // on loopback
	t.Cleanup(server.Close)
	c.port = server.Listener.Addr().(*net.TCPAddr).Port
	return c
}

func (c *counter) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	chunk, err := io.ReadAll(request.Body)
	if err != nil { // Fluent Bit has stopped
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	events, _, err := fluentbit.Decode(chunk)
	if err != nil {
		c.t.Errorf("a chunk cannot be read: %v", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range events {
		line := e.Body.Text("log")
		number := line[strings.LastIndexAny(line, " =")+1:]
		n, err := strconv.Atoi(number)
		switch {
		case line == leaderLine:
		case err != nil || n >= len(c.seen) || line != numberedLine(n) || !c.isRight(n, number, e.Body):
			c.t.Errorf("a record came out as %v", e.Body)
			return
		case c.seen[n]:
			c.doubled++
		default:
			c.seen[n] = true
			c.count++
		}
	}
}

func (c *counter) isRight(n int, number string, record fluentbit.Record) bool {
	switch {
	case !c.filtered || n%5 == 0:
		return len(record) == 1
	case record.Text("leader_state") != c.state:
		return false
	case n%2 == 1:
		return record.Text("message") == "Synced "+number
	}
	pairs, _ := record["klog_fields"].(map[string]any)
	return len(pairs) == 2 && pairs["n"] == number && record.Text("message") == "Syncing"
}

func (c *counter) await(r *rig, count int) (doubled int) {
	r.t.Helper()
	r.Await(fmt.Sprint(count, " numbered records"), func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		doubled = c.doubled
		return c.count >= count || c.t.Failed()
	})
	if c.t.Failed() {
		r.t.FailNow()
	}
	return doubled
}

// load is a pipeline of threaded inputs, filesystem buffering and output workers.
type load struct {
	inputProcessors []string // one for each input
	filters         string
	outputProcessor string
	state           string
}

var loads = map[string]load{
	// The last two inputs share the one filter.
	"before the buffer": {
		inputProcessors: []string{yamlProcessor(), yamlProcessor("state_file: state"), "", ""},
		filters:         "  filters:\n" + yamlKlog(4, "match_regex: ^in[23]$"),
		state:           "leader",
	},
	"on the output": {inputProcessors: []string{"", ""}, outputProcessor: yamlProcessor("leader: off")},
}

func (l load) configuration(port int) string {
	text := "service: {flush: 0.1, grace: 30, storage.path: buffer}\npipeline:\n  inputs:\n"
	for i, processor := range l.inputProcessors {
		text += fmt.Sprintf(`
    - name: tail
      path: in%[1]d.log
      tag: in%[1]d
      read_from_head: true
      buffer_chunk_size: 256k
      buffer_max_size: 256k
      threaded: true
      storage.type: filesystem
%s
`, i, processor)
	}
	return text + l.filters + fmt.Sprintf(`
  outputs:
    - name: http
      match: '*'
      host: 127.0.0.1
      port: %d
      format: msgpack
      workers: 4
      retry_limit: no_limits
%s
`, port, l.outputProcessor)
}

// run passes numbered records in rounds, and returns the heap after each.
func (l load) run(r *rig, rounds, perRound int) (heap []float64) {
	r.t.Helper()
	c := newCounter(r.t, rounds*perRound, true, l.state)
	r.configureYAML(l.configuration(c.port))
	for i := range l.inputProcessors {
		r.appendLines(fmt.Sprintf("in%d.log", i), leaderLine)
	}
	r.start()
	sent, share := 0, perRound/len(l.inputProcessors)
	for range rounds {
		for i := range l.inputProcessors {
			r.appendLines(fmt.Sprintf("in%d.log", i), numberedLines(sent, share)...)
			sent += share
		}
		c.await(r, sent)
		heap = append(heap, r.usage().heap)
	}
	r.Stop()
	if doubled := c.await(r, sent); doubled > 0 {
		r.t.Errorf("%d records came twice", doubled)
	}
	return heap
}

func underEachLoad(t *testing.T, test func(t *testing.T, r *rig, l load)) {
	t.Helper()
	t.Parallel()
	for name, l := range loads {
		t.Run(name, func(t *testing.T) {
			onEachHost(t, func(t *testing.T, r *rig) { test(t, r, l) })
		})
	}
}

func TestLoadWithFlatMemory(t *testing.T) {
	underEachLoad(t, func(t *testing.T, r *rig, l load) {
		rounds, perRound := scale(12, 100), scale(20_000, 50_000)
		heap := l.run(r, rounds, perRound)
		// Allocators take their time over returning memory, but a leak lifts the floor.
		const slack = 16
		early, late := heap[rounds/4:rounds/2], heap[rounds*3/4:]
		report := fmt.Sprintf("%d records: %.0f to %.0f MiB in the second quarter, %.0f to %.0f MiB in the last",
			rounds*perRound, slices.Min(early), slices.Max(early), slices.Min(late), slices.Max(late))
		if slices.Min(late) > slices.Max(early)+slack {
			t.Errorf("memory grows: %.0f", heap)
		}
		t.Log(report)
	})
}

func TestRaceDetectorAndCgocheck(t *testing.T) {
	t.Parallel()
	for name, b := range map[string]build{"race": raceBuild, "cgocheck2": cgocheckBuild} {
		check := func(r *rig) {
			r.plugin, r.env = b.library(r.t).Filter, []string{"GORACE=halt_on_error=1 atexit_sleep_ms=0"}
		}
		t.Run(name, func(t *testing.T) {
			underEachLoad(t, func(_ *testing.T, r *rig, l load) {
				check(r)
				l.run(r, scale(2, 10), 10_000)
			})
		})
		t.Run(name+" over a reload", func(t *testing.T) {
			onEachHost(t, func(t *testing.T, r *rig) {
				check(r)
				receiver := r.forwardPair("unix", b, "state_file forward-state", "Workers 2")
				r.appendLines(r.config, section("FILTER", "Name klog", "Match a", "state_file filter-state"))
				receiver.start()
				r.start(hotReload, "-e", b.library(t).Filter)
				got := map[string][]fluentbit.Event{}
				sample := fluentbit.Sample(t)
				for i, half := range [][]string{sample[:20], sample[20:]} {
					if i > 0 {
						r.reload()
					}
					for _, tag := range []string{"a", "b", "c"} {
						r.send(tag, fluentbit.Lines(half...)...)
					}
					for _, tag := range []string{"a", "b", "c"} {
						got[tag] = append(got[tag], receiver.next(tag, len(half))...)
					}
				}
				r.Stop()
				for _, events := range got {
					fluentbit.CheckSample(t, events)
				}
			})
		})
	}
}

// A log is written all the while, and Fluent Bit is stopped and started again.
func TestSIGTERMUnderLoad(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		for _, r := range []*rig{r, r.withoutPlugin()} {
			stops, perStop := scale(1, 10), 40_000
			total := (stops + 1) * perStop
			c := newCounter(t, total, r.plugin != "", "leader")
			r.appendLines("a.log", leaderLine)
			r.configure(service("storage.path buffer"), klog("state_file state"),
				// Tail reads one byte less than this, and so whole lines.
				tail("a.log", "a", "DB tail.db", "storage.type filesystem", "Buffer_Chunk_Size 32769", "Buffer_Max_Size 32769"),
				section("OUTPUT", "Name http", "Match *", "Host 127.0.0.1", fmt.Sprint("Port ", c.port), "Format msgpack", "Workers 2"))
			for stop := range stops {
				r.start()
				written := make(chan error, 1)
				go func() { written <- trickle(r.path("a.log"), numberedLines(stop*perStop, perStop)) }()
				c.await(r, stop*perStop+1)
				r.Stop()
				must(t, <-written)
			}
			r.appendLines("a.log", numberedLines(stops*perStop, perStop)...)
			r.start()
			t.Logf("plugin %t: %d stops, %d records, %d of them twice", r.plugin != "", stops, total, c.await(r, total))
			r.Stop()
		}
	})
}

// trickle appends lines to a file over about two seconds.
func trickle(path string, lines []string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	for some := range slices.Chunk(lines, len(lines)/200) {
		if _, err := file.WriteString(strings.Join(some, "\n") + "\n"); err != nil {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil
}
