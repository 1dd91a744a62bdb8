package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/controlplane"
)

// explain gives each lost term its root cause, and returns the incidents that they make.
func (s *scene) explain(leases []*Lease) []*Incident {
	var losses []*loss
	for _, lease := range leases {
		for _, term := range lease.Terms {
			if term.EndReason == Lost {
				l := s.newLoss(string(lease.Name), term)
				term.RootCause = l.rootCause()
				losses = append(losses, l)
			}
		}
	}
	slices.SortStableFunc(losses, func(a, b *loss) int { return cmp.Compare(a.from, b.from) })
	incidents, open := []*Incident{}, map[Kind]*Incident{}
	for _, l := range losses {
		cause := l.term.RootCause
		incident := open[cause.Kind]
		if incident == nil || l.from > incident.End.UnixMicro()+skew {
			incident = &Incident{Start: l.start(), Kind: cause.Kind, Summary: cause.Summary, Cause: cause}
			incidents, open[cause.Kind] = append(incidents, incident), incident
		}
		incident.End, incident.Terms = later(incident.End, timeOf(l.at)), append(incident.Terms, l.term)
		incident.Leases = append(incident.Leases, l.lease)
		if l.start().Before(incident.Start.Time) {
			incident.Start = l.start()
		}
	}
	for _, incident := range incidents {
		slices.Sort(incident.Leases)
		incident.Leases = slices.Compact(incident.Leases)
	}
	slices.SortStableFunc(incidents, func(a, b *Incident) int { return a.Start.Compare(b.Start.Time) })
	return incidents
}

// start is the time of the first line that shows the trouble.
func (l *loss) start() Time { return timeOf(min(l.firstLine().Time.UnixMicro(), l.at)) }

func (l *loss) rootCause() *RootCause {
	cause := &RootCause{Missing: []string{}, Fetch: []string{}}
	for _, rule := range rules {
		if v := rule.apply(l); v != nil {
			cause.Kind, cause.Summary, cause.Evidence, cause.Advice = rule.kind, v.summary, v.lines, advice[rule.kind]
			break
		}
	}
	for program := range controlplane.ProgramCount {
		if !l.covered[program] {
			cause.Missing, cause.Fetch = append(cause.Missing, program.String()), append(cause.Fetch, l.fetchCommand(program))
		}
	}
	switch len(cause.Missing) {
	case 0:
	case 1:
		cause.Summary += "; fetch the log of " + cause.Missing[0] + ", which is missing for that time"
	default:
		cause.Summary += "; fetch the logs of " + strings.Join(cause.Missing, " and ") + ", which are missing for that time"
	}
	cause.Summary += "."
	return cause
}

// fetchCommand has nothing from a log in it but a time. The labels are kubeadm's and RKE2's.
func (l *loss) fetchCommand(program controlplane.Program) string {
	since := timeOf(l.from - 10*minute).Format(time.RFC3339)
	if unit := strings.TrimSuffix(l.term.process.stream.origin.Unit, ".service"); unit == "k3s" {
		return fmt.Sprintf("journalctl -u k3s -o short-iso-precise --since @%d > k3s.log", (l.from-10*minute)/second)
	}
	return fmt.Sprintf("kubectl logs -n kube-system -l component=%s --prefix --tail=-1 --since-time=%s > %[1]s.log", program, since)
}
