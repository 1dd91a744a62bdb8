package export

import (
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/internal/field"
)

func TestOriginOfAnExportedRecord(t *testing.T) {
	id := strings.Repeat("0123456789abcdef", 4)
	for fields, want := range map[string][2]string{
		`"kubernetes":{"namespace_name":"ops","pod_name":"web-0","container_name":"app","docker_id":"` + id + `"}`: {"ops/web-0/app", "0123456789ab"},
		`"kubernetes.pod_name":"web-0"`:                                {"web-0", ""},
		`"labels":{"namespace":"ops","pod":"web-0","container":"app"}`: {"ops/web-0/app", ""},
		`"_HOSTNAME":"node-a","SYSLOG_IDENTIFIER":"k3s","_PID":"9"`:    {"node-a k3s[9]", ""},
		`"file":"/var/log/a.log"`:                                      {"/var/log/a.log", ""},
		`"caller":"a.go:1","pod":"x","container":"y","file":"z"`:       {"", ""},
	} {
		records := Read([]byte(`{"klog_format":"json",` + fields + "}"))
		if len(records) != 1 {
			t.Fatalf("not read: %s", fields)
		}
		if got := [2]string{records[0].Source, records[0].Run}; got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestAKeyThatCollided(t *testing.T) {
	records := Read([]byte(`{"leader_state":"theirs","klog_leader_state":"leader"}`))
	if got := string(records[0].Fields.Text(field.State)); got != "leader" {
		t.Errorf("got the state %q", got)
	}
}
