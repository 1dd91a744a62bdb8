package e2e_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// otlpResource returns a resource with one scope and a record for each line, as OTLP's JSON.
func otlpResource(name string, lines ...string) string {
	var records []string
	for i, line := range lines {
		records = append(records, fmt.Sprintf(`{"timeUnixNano":"%d","observedTimeUnixNano":"1","severityText":"Info",
			"traceId":"5b8efff798038103d269b633813fc60c","attributes":[{"key":"n","value":{"stringValue":"%s-%d"}}],"body":{"stringValue":%q}}`,
			logStart.UnixNano(), name, i, line))
	}
	return fmt.Sprintf(`{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":%q}}]},
		"scopeLogs":[{"scope":{"name":"scope-%[1]s"},"logRecords":[%s]}]}`, name, strings.Join(records, ","))
}

func TestOpenTelemetryGroupsAndMetadataAreKept(t *testing.T) {
	t.Parallel()
	for place, configuration := range yamlPlaces {
		t.Run(place, func(t *testing.T) {
			onEachHost(t, func(t *testing.T, r *rig) {
				// In the plain host, a grep with no rule stands in the filter's place.
				plain := r.withoutPlugin()
				got := r.passOTLP(configuration())
				want := plain.passOTLP(strings.Replace(configuration(), "name: klog", "name: grep", 1))
				markers, enriched := 0, 0
				for i := range want {
					if !got[i].Time.Equal(want[i].Time) || !cmp.Equal(got[i].Metadata, want[i].Metadata) || len(got[i].Metadata) == 0 && !got[i].IsGroupMarker() {
						t.Errorf("event %d is %v, and without the filter %v", i, got[i], want[i])
					}
					switch {
					case got[i].Body.Text("klog_format") == "text":
						enriched++
						expect(t, got[i].Body, fields{"klog_pid": "1", "source_file": "demo.go"})
					case !bytes.Equal(got[i].RawBody, want[i].RawBody):
						t.Errorf("event %d is %v, and without the filter %v", i, got[i].Body, want[i].Body)
					case got[i].IsGroupMarker():
						markers++
					}
				}
				if markers != 4 || enriched != 2 || !strings.Contains(got[0].Body.Text("resource"), "service.name:first") {
					t.Errorf("got %d group markers and %d klog records: %v", markers, enriched, got)
				}
			})
		})
	}
}

// passOTLP posts two groups of two records, in place of the configuration's forward input.
func (r *rig) passOTLP(configuration string) []fluentbit.Event {
	r.t.Helper()
	port := freePort(r.t)
	r.configureYAML(strings.NewReplacer("name: forward", "name: opentelemetry", "unix_path: in.sock",
		fmt.Sprintf("listen: 127.0.0.1\n      port: %d\n      tag: otlp\n      tag_from_uri: false", port)).Replace(configuration))
	r.start()
	line := logLine(1, 0, working)
	body := `{"resourceLogs":[` + otlpResource("first", line, "not klog") + "," + otlpResource("second", "nor this", line) + "]}"
	r.Await("the OpenTelemetry input", func() bool {
		response, err := http.Post(fmt.Sprintf("http://127.0.0.1:%d/v1/logs", port), "application/json", strings.NewReader(body))
		if err == nil {
			must(r.t, response.Body.Close())
		}
		return err == nil
	})
	return r.next("otlp", 8)
}
