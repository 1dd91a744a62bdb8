package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (r *rig) serviceWithMetrics() string {
	r.port = freePort(r.t)
	return service("HTTP_Server On", "HTTP_Listen 127.0.0.1", fmt.Sprint("HTTP_Port ", r.port))
}

// series has values by name and labels, less the names' common prefix.
type series map[string]float64

var exposedLabel = regexp.MustCompile(`\w+="(?:[^"\\]|\\.)*"`)

// canonical writes a series as Prometheus tells them apart: the order of labels
// does not count, and an empty label is no label.
func canonical(name string) string {
	family, labels, _ := strings.Cut(name, "{")
	var kept []string
	for _, label := range exposedLabel.FindAllString(labels, -1) {
		if !strings.HasSuffix(label, `=""`) {
			kept = append(kept, label)
		}
	}
	slices.Sort(kept)
	return family + "{" + strings.Join(kept, ",") + "}"
}

func (s series) get(name string) float64 { return s[canonical(name)] }

// sum adds up a family's series that have all of some labels.
func (s series) sum(family string, labels ...string) (total float64) {
	for name, value := range s {
		if strings.HasPrefix(name, family+"{") && !slices.ContainsFunc(labels, func(l string) bool { return !strings.Contains(name, l) }) {
			total += value
		}
	}
	return total
}

var (
	exposedComment = regexp.MustCompile(`^# (HELP \w+ .*|TYPE \w+ \w+)$`)
	exposedSample  = regexp.MustCompile(`^(\w+(?:\{(?:\w+="(?:[^"\\]|\\[\\"n])*",?)*\})?) (\S+)(?: \d+)?$`)
)

// Up to 4.2, a connection from before a reload stays open and is never answered.
var scraper = http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// scrape returns the filter's metrics, or none while the endpoint is not up.
// Every line of the exposition must be well formed.
func (r *rig) scrape() series {
	r.t.Helper()
	response, err := scraper.Get(fmt.Sprintf("http://127.0.0.1:%d/api/v2/metrics/prometheus", r.port))
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return nil
	}
	found := series{}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSuffix(line, "\n"); line == "" || exposedComment.MatchString(line) {
			continue
		}
		sample := exposedSample.FindStringSubmatch(line)
		if sample == nil {
			r.t.Fatalf("the exposition has the line %q", line)
		}
		if name, ours := strings.CutPrefix(canonical(sample[1]), "fluentbit_filter_klog_"); ours {
			if _, twice := found[name]; twice {
				r.t.Fatalf("the exposition has %s twice", name)
			}
			found[name], err = strconv.ParseFloat(sample[2], 64)
			must(r.t, err)
		}
	}
	return found
}

func (r *rig) awaitMetrics(want series) (got series) {
	r.t.Helper()
	var missing string
	defer func() {
		if missing != "" {
			r.t.Logf("%s should be %v. The metrics: %.2000s", missing, want[missing], fmt.Sprint(got))
		}
	}()
	r.Await("the metrics", func() bool {
		got, missing = r.scrape(), ""
		for name, value := range want {
			if actual, exposed := got[canonical(name)]; !exposed || actual != value {
				missing = name
			}
		}
		return missing == ""
	})
	return got
}
