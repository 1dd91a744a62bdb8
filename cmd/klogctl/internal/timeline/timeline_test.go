package timeline

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/record"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/enrich"
)

var origin = time.Date(2026, 3, 10, 9, 0, 0, 0, time.UTC)

var messages = map[string]string{
	"attempt":   "attempting to acquire leader lease ops/demo...",
	"standby":   "failed to acquire lease ops/demo",
	"acquired":  "successfully acquired lease ops/demo",
	"renewed":   "successfully renewed lease ops/demo",
	"error":     "error retrieving resource lock ops/demo: etcdserver: request timed out",
	"fastpath":  "Failed to update lock optimistically: etcdserver: leader changed, falling back to slow path",
	"failed":    "failed to renew lease ops/demo: timed out waiting for the condition",
	"lost":      "leaderelection lost",
	"terminate": "Requested to terminate. Exiting.",
	"became":    `Event(v1.ObjectReference{Kind:"Lease", Namespace:"ops", Name:"demo"}): type: 'Normal' reason: 'LeaderElection' me_1 became leader`,
	"ceased":    `Event(v1.ObjectReference{Kind:"Lease", Namespace:"ops", Name:"demo"}): type: 'Normal' reason: 'LeaderElection' me_1 stopped leading`,
	"version":   "Version: v1.26.0",
	"work":      "Syncing",
	"second":    "successfully acquired lease ops/second",
}

func line(second float64, message string) string {
	at := origin.Add(time.Duration(second * float64(time.Second)))
	return "I" + at.Format("0102 15:04:05.000000") + "       1 leaderelection.go:9] " + messages[message] + "\n"
}

// script turns "0 attempt, 2 acquired" into a log.
func script(t *testing.T, steps string) (log string) {
	for step := range strings.SplitSeq(steps, ", ") {
		var second float64
		var message string
		if _, err := fmt.Sscan(step, &second, &message); err != nil || messages[message] == "" {
			t.Fatalf("bad step %q: %v", step, err)
		}
		log += line(second, message)
	}
	return log
}

// collect reads logs, which are named a, b and so on.
func collect(t *testing.T, settings []enrich.Setting, logs ...string) *Collector {
	t.Helper()
	options, err := enrich.ParseOptions(settings)
	if err != nil {
		t.Fatal(err)
	}
	now := func() time.Time { return origin.AddDate(0, 6, 0) }
	enricher, err := record.NewEnricher(options, now, func(message string) { t.Error(message) })
	if err != nil {
		t.Fatal(err)
	}
	c := NewCollector(enricher, now)
	for i, log := range logs {
		name := string(rune('a' + i))
		if err := c.Begin(name).Read(name, strings.NewReader(log)); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func seconds(t Time) string { return fmt.Sprint(t.Sub(origin).Seconds()) }

// describe writes a term as "a 2-9 lost", with a ? beside a time that is only the first or last seen.
func describe(timeline *Timeline) (all []string) {
	for _, l := range timeline.Leases {
		for _, t := range l.Terms {
			from, to := seconds(t.FirstSeen), seconds(t.LastSeen)
			if t.Start.IsZero() {
				from = "?" + from
			}
			if t.End.IsZero() {
				to += "?"
			}
			text := fmt.Sprint(t.Process, " ", from, "-", to, " ", t.EndReason, " ", t.Cause, " ", t.Identity)
			for _, f := range t.Failures {
				text += fmt.Sprintf(" [%d from %s %s]", f.Errors, seconds(f.Start), f.Outcome)
			}
			if l.Name != "ops/demo" {
				text += " of '" + string(l.Name) + "'"
			}
			all = append(all, strings.Join(strings.Fields(text), " "))
		}
		for _, g := range l.Gaps {
			all = append(all, "gap "+seconds(g.Start)+"-"+seconds(g.End))
		}
		for _, g := range l.Unobserved {
			all = append(all, "unobserved "+seconds(g.Start)+"-"+seconds(g.End))
		}
		for _, o := range l.Overlaps {
			all = append(all, "overlap "+seconds(o.Start)+"-"+seconds(o.End))
		}
	}
	return all
}

func check[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestTerms(t *testing.T) {
	for name, c := range map[string]struct{ logs, want []string }{
		"a gap after a loss": {
			[]string{"0 attempt, 1 acquired, 1 became, 5 error, 7 error, 15 failed, 15 lost", "2 attempt, 20 acquired, 30 terminate"},
			[]string{"a 1-15 lost etcd_timeout me_1 [2 from 5 lost]", "b 20-30 stopped", "gap 15-20"}},
		"a log that just stops is no overlap, loss or gap": {
			[]string{"1 acquired, 5 work", "20 acquired"},
			[]string{"a 1-5? unseen", "b 20-20? unseen", "unobserved 5-20"}},
		"a log that stops while renewals fail": {
			[]string{"1 acquired, 5 error"},
			[]string{"a 1-5? unseen [1 from 5 unseen]"}},
		"a leader that learns late of its loss": {
			[]string{"1 acquired, 26 failed", "20 acquired, 40 work"},
			[]string{"a 1-26 lost", "b 20-40? unseen", "overlap 20-26"}},
		"a leader that works on": {
			[]string{"1 acquired, 50 work", "20 acquired, 30 terminate", "40 acquired, 60 work"},
			[]string{"a 1-50? unseen", "b 20-30 stopped", "c 40-60? unseen", "overlap 20-30", "overlap 40-50"}},
		"recoveries": {
			[]string{"1 acquired, 5 error, 30 work, 40 error, 42 renewed, 50 error, 90 error, 95 failed"},
			[]string{"a 1-95 lost etcd_timeout [1 from 5 recovered] [1 from 40 recovered] [1 from 50 recovered] [1 from 90 lost]"}},
		"a recovery that the loss disproves": {
			[]string{"1 acquired, 5 error, 30 work, 100 failed"},
			[]string{"a 1-100 lost etcd_timeout [1 from 5 lost]"}},
		"a recovery shown by the stop": {
			[]string{"1 acquired, 5 error, 100 terminate"},
			[]string{"a 1-100 stopped [1 from 5 recovered]"}},
		"a presumed stop that was a loss": {
			[]string{"1 acquired, 9 ceased, 9.5 failed"},
			[]string{"a 1-9.5 lost me_1"}},
		"the same with no start":               {[]string{"9 ceased, 9.5 failed"}, []string{"a ?9.5-9.5 lost me_1"}},
		"joined at the loss":                   {[]string{"0 work, 5 error, 9 failed"}, []string{"a ?9-9 lost etcd_timeout"}},
		"joined at a renewal":                  {[]string{"5 renewed, 9 terminate"}, []string{"a ?5-9 stopped"}},
		"joined before a line names the lease": {[]string{"5 fastpath, 9 failed"}, []string{"a ?5-9 lost etcd_leader [1 from 5 lost]"}},
		"no line names the lease":              {[]string{"9 lost"}, []string{"a ?9-9 lost of ''"}},
		"a standby never has a term":           {[]string{"0 attempt, 5 error, 9 terminate, 10 lost", "9 terminate"}, nil},
		"a restart with a marker": {
			[]string{"1 acquired, 5 work, 30 version, 31 work, 32 attempt, 50 acquired"},
			[]string{"a 1-5? unseen", "a 50-50? unseen", "unobserved 5-50"}},
		"lines before the marker are not the old leader's": {
			[]string{"1 acquired, 200 work, 205 work, 230 work, 230.5 work, 231 version, 238 attempt", "220 acquired, 300 work"},
			[]string{"a 1-205? unseen", "b 220-300? unseen", "unobserved 205-220"}},
		"nor if the new process never campaigns": {
			[]string{"1 acquired, 205 work, 230 work, 231 version", "220 acquired"},
			[]string{"a 1-205? unseen", "b 220-220? unseen", "unobserved 205-220"}},
		"they are, if nobody else led": {
			[]string{"1 acquired, 200 work, 202 version, 203 attempt"},
			[]string{"a 1-200? unseen"}},
		"two leases": {
			[]string{"1 acquired, 2 second, 50 work, 60 failed, 70 work"},
			[]string{"a 1-60 lost", "a 2-70? unseen of 'ops/second'"}},
		"a log saved twice": {
			[]string{"0 attempt, 1 acquired, 5 work", "0 attempt, 1 acquired, 5 work, 9 failed"},
			[]string{"b 1-9 lost"}},
		"a log and its tail": {
			[]string{"1 acquired, 5 renewed, 9 failed", "5 renewed, 9 failed"},
			[]string{"a 1-9 lost"}},
	} {
		t.Run(name, func(t *testing.T) {
			var logs []string
			for _, steps := range c.logs {
				logs = append(logs, script(t, steps))
			}
			check(t, describe(collect(t, nil, logs...).Timeline()), c.want)
		})
	}
}

func TestProcessesOfOneLogAreToldApartByPID(t *testing.T) {
	other := strings.ReplaceAll(script(t, "2 attempt, 20 acquired"), "   1 ", " 902 ")
	check(t, describe(collect(t, nil, script(t, "1 acquired")+other+script(t, "9 failed")).Timeline()),
		[]string{"a (pid 1) 1-9 lost", "a (pid 902) 20-20? unseen", "gap 9-20"})
}

func TestOverlapsGrowNoFasterThanTerms(t *testing.T) {
	a, b := script(t, "0 attempt, 1 acquired, 9 failed"), script(t, "0 attempt, 5 acquired, 15 failed")
	lease := collect(t, nil, strings.Repeat(a, 100), strings.Repeat(b, 100)).Timeline().Leases[0]
	check(t, []int{len(lease.Terms), len(lease.Overlaps)}, []int{200, 100})
}

func TestOtherLoggersLinesHaveTheirOwnTime(t *testing.T) {
	log := `{"level":"info","ts":"2026-03-10T09:00:01Z","msg":"successfully acquired lease ops/demo"}` + "\n" +
		"2026-03-10T09:00:07Z\tINFO\tReconciling\n" +
		"a line with no time\n"
	check(t, describe(collect(t, []enrich.Setting{{Name: "leader", Value: "all"}}, log).Timeline()), []string{"a 1-7? unseen"})
}

func TestExportsThatLackRecords(t *testing.T) {
	export := func(second float64, fields string) string {
		at, _ := Time{origin.Add(time.Duration(second * float64(time.Second)))}.MarshalJSON()
		return `{"_HOSTNAME":"n","klog_format":"text","leader_lease":"ops/demo","klog_time":` + string(at) + "," + fields + "}\n"
	}
	const (
		leader   = `"leader_state":"leader"`
		acquired = leader + `,"leader_event":"acquired","leader_changed_from":"candidate"`
		lost     = `"leader_state":"lost","leader_event":"lost","leader_changed_from":"leader"`
	)
	for name, c := range map[string]struct{ log, want string }{
		"no election records":      {export(5, leader) + export(9, leader), "n ?5-9? unseen"},
		"the tenure has the start": {export(5, leader) + export(9, lost+`,"leader_tenure_seconds":7.5`), "n 1.5-9 lost"},
		"no record of the loss":    {export(1, acquired) + export(5, leader) + export(20, `"leader_state":"lost"`), "n 1-5? lost"},
		"stamps out of order":      {export(1, acquired) + export(0.75, leader) + export(9.25, leader) + export(9, lost), "n 1-9 lost"},
		"a key that collided":      {export(5, `"leader_state":"theirs","klog_leader_state":"leader"`), "n ?5-5? unseen"},
	} {
		t.Run(name, func(t *testing.T) { check(t, describe(collect(t, nil, c.log).Timeline()), []string{c.want}) })
	}
}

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
		records, ok := readExport([]byte(`{"klog_format":"json",` + fields + "}"))
		if !ok {
			t.Fatalf("not read: %s", fields)
		}
		name, detail := records[0].origin()
		check(t, [2]string{name, detail}, want)
	}
}

func TestMemoryDoesNotGrowWithLines(t *testing.T) {
	kept := func(lines int) (observations int) {
		var log strings.Builder
		second := 0.0
		for _, phase := range []string{"attempt standby error work", "acquired renewed work became", "second work renewed", "error error work", "failed lost work"} {
			steps := strings.Fields(phase)
			log.WriteString(line(second, steps[0]))
			for i := range lines {
				second++
				log.WriteString(line(second, steps[1+i%(len(steps)-1)]))
			}
		}
		c := collect(t, nil, log.String())
		for _, p := range c.processes {
			observations += len(p.holding)
			for _, track := range p.leases {
				observations += len(*track)
			}
		}
		lease := c.Timeline().Leases[0]
		check(t, []int{lease.Standbys[0].Errors, lease.Terms[0].Failures[0].Errors}, []int{lines / 3, lines/2 + 1})
		check(t, lease.Terms[0].Identity, "me_1")
		return observations
	}
	check(t, kept(6000), kept(60))
}
