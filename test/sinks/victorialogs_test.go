//go:build sinks

package sinks

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"testing"
)

// victoriaLogs is the address of a real VictoriaLogs, which speaks the push
// protocols of Loki and of OpenTelemetry.
type victoriaLogs string

func startVictoriaLogs(t *testing.T) victoriaLogs {
	t.Helper()
	address := freeAddress(t)
	serve(t, exec.Command(tool(t, "bin/victoria-logs"), "-httpListenAddr", address, "-storageDataPath", t.TempDir(),
		"-retentionPeriod=50y", "-futureRetention=50y",
		"-loki.disableMessageParsing", // Keeps the line apart from the metadata, as Loki does.
	), answers("http://"+address+"/health"))
	return victoriaLogs(address)
}

// await returns the entries that match a LogsQL filter, once there are enough.
func (v victoriaLogs) await(t *testing.T, p pod, filter string, count int) []map[string]string {
	t.Helper()
	query := "http://" + string(v) + "/select/logsql/query?query=" + url.QueryEscape(filter)
	var found []string
	p.Await(fmt.Sprint(count, " entries"), func() bool {
		call(t, http.MethodGet, "http://"+string(v)+"/internal/force_flush", "")
		found = lines(call(t, http.MethodGet, query, ""))
		return len(found) >= count
	})
	var entries []map[string]string
	for _, line := range found {
		entries = append(entries, decode[map[string]string](t, line))
	}
	return entries
}

// under returns an address that serves the paths below prefix at its root,
// where the outputs expect them.
func (v victoriaLogs) under(t *testing.T, prefix string) string {
	t.Helper()
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: string(v), Path: prefix}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}
