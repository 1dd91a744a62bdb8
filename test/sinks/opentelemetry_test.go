//go:build sinks

package sinks

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// An otlpRecord is a line of otlpdecode's output.
type otlpRecord struct {
	Time           time.Time
	Body           otlpValue
	SeverityText   string
	SeverityNumber int
	Attributes     map[string]otlpValue
}

type otlpValue struct{ Type, Text string }

func TestOpenTelemetry(t *testing.T) {
	daemonSet := startCluster(t).kustomize(t, "opentelemetry")
	containers, kubelet := controlPlane(t), kubeletLines(t)
	for _, defaultNamesFor := range []string{"*", "none"} {
		t.Run("DEFAULT_NAMES_FOR="+defaultNamesFor, func(t *testing.T) {
			want := map[string]int{}
			for _, document := range documents(t, containers, kubelet) {
				want[wantOverOTLP(t, document, defaultNamesFor == "*").describe(t)]++
			}
			fluentbit.Each(t, func(t *testing.T, host fluentbit.Host) {
				store, requests := startVictoriaLogs(t), t.TempDir()
				p := daemonSet.start(t, host, newNode(t, containers, kubelet), store.recordOTLP(t, requests), "DEFAULT_NAMES_FOR="+defaultNamesFor)
				store.await(t, p, "*", countRecords(containers)+len(kubelet))
				p.stop(t)

				got := map[string]int{}
				for _, r := range decodeOTLP(t, requests) {
					got[r.describe(t)]++
					// The runtime's time is the line's, for the logs that have a text header.
					if own := r.Attributes["klog_time"].Text; r.Attributes["klog_format"].Text == "text" && r.Time.Sub(parseTime(t, own)).Abs() > time.Microsecond {
						t.Errorf("a line of %s has the time %s", own, r.Time)
					}
				}
				if diff := gocmp.Diff(want, got); diff != "" {
					t.Errorf("(-want +got):\n%.3000s", diff)
				}
			})
		})
	}
}

// wantOverOTLP returns what should arrive for a record that has the default names.
func wantOverOTLP(t *testing.T, document string, defaultNames bool) otlpRecord {
	t.Helper()
	r := decode[struct {
		record
		File  string `json:"source_file"`
		Dir   string `json:"source_dir"`
		Line  int    `json:"source_line"`
		PID   int    `json:"klog_pid"`
		Error string `json:"klog_error"`
	}](t, document)
	if r.Format == "" {
		r.Message = r.Log
	}
	number := func(n int) otlpValue { return otlpValue{"Int", fmt.Sprint(n)} }
	text := func(s string) otlpValue { return otlpValue{"Str", s} }
	attributes := map[string]otlpValue{
		"code.file.path": text(path.Join(r.Dir, r.File)), "code.line.number": number(r.Line), "process.pid": number(r.PID),
		"exception.message": text(r.Error), "leader_state": text(r.State), "leader_cause": text(r.Cause), "control_plane_event": text(r.Event),
		"klog_fields": {"Map", encode(t, r.Fields)}, "kubernetes": {"Map", encode(t, r.Kubernetes)},
	}
	if defaultNames {
		maps.Copy(attributes, map[string]otlpValue{
			"source_dir": text(r.Dir), "source_file": text(r.File), "source_line": number(r.Line), "klog_pid": number(r.PID), "klog_error": text(r.Error),
		})
	}
	maps.DeleteFunc(attributes, func(_ string, v otlpValue) bool { return v == text("") || v == number(0) })
	severityNumbers := map[string]int{"debug": 5, "info": 9, "warning": 13, "error": 17, "fatal": 21}
	return otlpRecord{Body: text(r.Message), SeverityText: r.Severity, SeverityNumber: severityNumbers[r.Severity], Attributes: attributes}
}

// describe returns the parts of a record that are compared.
func (r otlpRecord) describe(t *testing.T) string {
	t.Helper()
	object := func(name string) map[string]string {
		if v, ok := r.Attributes[name]; ok && v.Type != "Map" {
			t.Errorf("%s is a %s", name, v.Type)
		}
		return decode[map[string]string](t, cmp.Or(r.Attributes[name].Text, "null"))
	}
	text := fmt.Sprintln(r.Body, r.SeverityText, r.SeverityNumber, object("kubernetes")["pod_name"], object("klog_fields"))
	for _, name := range []string{
		"code.file.path", "code.line.number", "process.pid", "exception.message", "source_dir", "source_file", "source_line",
		"klog_pid", "klog_error", "leader_state", "leader_cause", "control_plane_event",
	} {
		if v, ok := r.Attributes[name]; ok {
			text += fmt.Sprint(" ", name, v)
		}
	}
	return text
}

// recordOTLP returns an address that takes OTLP for the store, and keeps each request as a file in dir.
func (v victoriaLogs) recordOTLP(t *testing.T, dir string) string {
	t.Helper()
	store := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: string(v), Path: "/insert/opentelemetry"})
	var count atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, fmt.Sprint(count.Add(1))), body, 0o644)
		}
		if err != nil {
			t.Error(err)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		store.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func decodeOTLP(t *testing.T, dir string) (records []otlpRecord) {
	t.Helper()
	requests, err := filepath.Glob(filepath.Join(dir, "*"))
	must(t, err)
	for _, line := range lines(run(t, exec.Command("go", append([]string{"-C", "otlpdecode", "run", "."}, requests...)...))) {
		records = append(records, decode[otlpRecord](t, line))
	}
	return records
}
