package e2e_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// yamlPipeline has places for the input's processors, the filters and the output's processors.
const yamlPipeline = `
service: {flush: 0.1, grace: 30}
pipeline:
  inputs:
    - name: forward
      unix_path: in.sock
%s
%s
  outputs:
    - name: file
      match: '*'
      path: out
      format: msgpack
      workers: 1
%s
`

// yamlKlog returns the filter as an item of a list.
func yamlKlog(indent int, options ...string) string {
	margin := strings.Repeat(" ", indent)
	return margin + "- " + strings.Join(append([]string{"name: klog"}, options...), "\n  "+margin)
}

func yamlProcessor(options ...string) string {
	return "      processors:\n        logs:\n" + yamlKlog(10, options...)
}

// yamlPlaces make a configuration for each place where the filter can stand.
var yamlPlaces = map[string]func(options ...string) string{
	"input processor":  func(o ...string) string { return fmt.Sprintf(yamlPipeline, yamlProcessor(o...), "", "") },
	"output processor": func(o ...string) string { return fmt.Sprintf(yamlPipeline, "", "", yamlProcessor(o...)) },
	"filter": func(o ...string) string {
		return fmt.Sprintf(yamlPipeline, "", "  filters:\n"+yamlKlog(4, append(o, "match: '*'")...), "")
	},
}

func inEachYAMLPlace(t *testing.T, test func(t *testing.T, r *rig), options ...string) {
	t.Helper()
	t.Parallel()
	for place, configuration := range yamlPlaces {
		t.Run(place, func(t *testing.T) {
			onEachHost(t, func(t *testing.T, r *rig) {
				r.configureYAML(configuration(options...))
				r.start()
				test(t, r)
			})
		})
	}
}

func TestYAMLSample(t *testing.T) {
	inEachYAMLPlace(t, func(t *testing.T, r *rig) {
		fluentbit.CheckSample(t, r.pass("a", fluentbit.Lines(fluentbit.Sample(t)...)...))
		r.finish()
	})
}

func TestYAMLNumbersBooleansAndLists(t *testing.T) {
	inEachYAMLPlace(t, func(t *testing.T, r *rig) {
		events := fluentbit.Lines(logLine(1, 0, acquired), logLine(1, 0, working), logLine(1, 0, working))
		events[2].Body["node"] = "another"
		got := r.pass("a", events...)
		expect(t, got[0].Body, fields{"log": "", "message": "successfully acquired lease ops/demo", "klog_pid": "", "source_line": "",
			"klog_time": logStart.Add(8 * 3600e9).Format("2006-01-02T15:04:05.000000Z")})
		expect(t, got[1].Body, fields{"klog_fields": "map[a:1 b:2]", "leader_state": "leader"})
		expect(t, got[2].Body, fields{"leader_state": ""})
	}, "max_fields: 2", "keep_original: false", "parse_fields: on", "time_zone: -0800", "renew_deadline: 10s",
		"omit: [klog_pid, source_line]", `stream_keys: ["$kubernetes['docker_id']", $node]`)
}

func TestYAMLLeaderOff(t *testing.T) {
	inEachYAMLPlace(t, func(t *testing.T, r *rig) {
		expect(t, r.passLines("a", logLine(1, 0, acquired)), fields{"severity": "info", "leader_state": ""})
	}, "leader: off", "active: true")
}

func TestYAMLInactive(t *testing.T) {
	inEachYAMLPlace(t, func(t *testing.T, r *rig) {
		expect(t, r.passLines("a", logLine(1, 0, working)), fields{"severity": ""})
		r.finish()
	}, "active: false")
}

func TestYAMLBadOption(t *testing.T) {
	inEachYAMLPlace(t, func(_ *testing.T, r *rig) { r.expectRefusal(`did you mean "max_fields"?`) }, "max_field: 2")
}

func TestSeveralInstances(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configureFilters(
			section("FILTER", "Name klog", "Match a", "prefix k_"),
			section("FILTER", "Name klog", "Match b", "keep_original off", "leader off"),
			klog()) // leaves alone what the others have done
		r.start()
		line := logLine(1, 0, acquired)
		expect(t, r.passLines("a", line), fields{"log": line, "k_leader_state": "leader", "severity": "", "leader_state": ""})
		expect(t, r.passLines("b", line), fields{"log": "", "severity": "info", "leader_state": "", "klog_message": ""})
		expect(t, r.passLines("c", line), fields{"log": line, "leader_state": "leader", "k_severity": ""})
		r.finish()
	})
}

func TestWaysToLoadTheLibrary(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		library, yaml := r.plugin, r.another()
		r.write("plugins.conf", section("PLUGINS", "Path "+library))
		r.configure(service("Plugins_File plugins.conf"), socketInput, klog(), fileOutput)
		yaml.configureYAML("plugins:\n  - " + library + "\n" + yamlPlaces["filter"]())
		for _, r := range []*rig{r, yaml} {
			r.plugin = ""
			r.start(hotReload)
			r.passLines("a", logLine(1, 0, acquired))
			r.reload()
			expect(t, r.passLines("a", logLine(1, 1, working)), fields{"leader_state": "leader"})
		}
	})
}

func TestFluentBitsOwnKeys(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		r.configureFilters(
			section("FILTER", "Name klog", "Match *", "Alias idle", "Active false", "prefix idle_"),
			section("FILTER", "Name klog", "Match_Regex ^k[0-9]$", "Alias loud", "Active true", "Log_Suppress_Interval 5"),
			section("FILTER", "Name klog", "Match quiet", "Alias quiet", "Log_Level error"))
		r.start()
		for tag, severity := range (fields{"k1": "info", "kk": "", "quiet": "info"}) {
			expect(t, r.passLines(tag, logLine(1, 0, working)), fields{"severity": severity, "idle_severity": ""})
		}
		r.finish()
		for alias, want := range map[string]int{"loud": 1, "quiet": 0, "idle": 0} {
			if got := r.logged("[filter:klog:" + alias + "] fluent-bit-klog "); got != want {
				t.Errorf("%s logged its version %d times, want %d", alias, got, want)
			}
		}
	})
}

func TestStartUpErrors(t *testing.T) {
	onEachHost(t, func(_ *testing.T, r *rig) {
		r.write("file", "")
		for _, c := range []struct{ filters, message string }{
			{klog("keep_orignal off"), `unknown option "keep_orignal"; did you mean "keep_original"?`},
			{klog("Log_Level off", "leader maybe"), `option leader cannot be "maybe": use klog, all or off`},
			{klog("time_zone Mars/Olympus"), `option time_zone cannot be "Mars/Olympus": use auto, `},
			{klog("state_file missing/state"), "option state_file: cannot write " + filepath.Join(r.dir, "missing/state")},
			{klog("state_file file/state"), "option state_file: cannot write"},
			{klog("state_file out"), "is not a regular file"},
			{klog("state_file state") + klog("state_file state"), "is in use by another instance"},
		} {
			r.configureFilters(c.filters)
			r.start()
			r.expectRefusal(c.message)
		}
	})
}

func TestDaemonIsRefused(t *testing.T) {
	onEachHost(t, func(t *testing.T, r *rig) {
		library := releaseBuild.library(t)
		// With nothing to run, a daemon that did start would end by itself.
		for _, r.plugin = range []string{library.Filter, library.Forward} {
			r.configure(service("Daemon On"), section("INPUT", "Name tail"), fileOutput)
			r.start()
			r.expectRefusal("`daemon on` cannot be used")
			if status := r.Wait().ExitCode(); status != 1 {
				t.Errorf("the status is %d, want 1", status)
			}
		}
	})
}
