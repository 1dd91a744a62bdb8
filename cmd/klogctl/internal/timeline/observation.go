package timeline

import (
	"strconv"
	"strings"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// observation is what one record says about its process's election.
type observation struct {
	Evidence
	// order places it among its process's: the position in a log, or the time in an export.
	order int64
	pid   string

	lease    string
	state    election.State
	changed  bool
	from     election.State
	event    election.Event
	inferred bool
	identity string
	cause    Optional

	severalLeases, holdsAny bool
	wait, tenure, failing   *float64

	errors  int           // error lines that it stands for: its own, and those dropped before it
	silence time.Duration // until the next record, or 0 if none is known
}

// set takes one of the filter's fields, by its default name.
func (o *observation) set(name, value []byte) {
	switch string(name) {
	case "klog_time":
		_ = o.Time.UnmarshalText(value) // what cannot be read stays unknown, here and below
	case "klog_pid":
		o.pid = string(value)
	case "leader_lease":
		o.lease = string(value)
	case "leader_state":
		_ = o.state.UnmarshalText(value)
	case "leader_changed_from":
		o.changed = o.from.UnmarshalText(value) == nil
	case "leader_event":
		if o.event = election.Event(value); o.event == election.EventError {
			o.errors = 1
		}
	case "leader_inferred":
		o.inferred = string(value) == "true"
	case "leader_identity":
		o.identity = string(value)
	case "leader_cause":
		o.cause = Optional(value)
	case "leader_leases_held":
		o.severalLeases, o.holdsAny = true, string(value) != "0"
	case "leader_wait_seconds":
		o.wait = parseSeconds(value)
	case "leader_tenure_seconds":
		o.tenure = parseSeconds(value)
	case "leader_failing_seconds":
		o.failing = parseSeconds(value)
	}
}

func parseSeconds(text []byte) *float64 {
	const century = 100 * 365 * 86400
	if seconds, err := strconv.ParseFloat(string(text), 64); err == nil && seconds >= 0 && seconds < century {
		return &seconds
	}
	return nil
}

// secondsBefore undoes the subtraction by which the filter found a duration.
func (o *observation) secondsBefore(seconds float64) Time {
	return Time{o.Time.Add(-time.Duration(seconds * float64(time.Second)).Round(time.Microsecond))}
}

func (o *observation) concernsElection() bool { return o.state != election.Unknown || o.event != "" }

// notable is false for the lines that a healthy process prints without end.
func (o *observation) notable() bool {
	return o.changed || o.event != "" && o.event != election.EventStandby && o.event != election.EventRenewed
}

const maxEvidenceBytes = 2048

func excerpt(text []byte) string {
	if len(text) <= maxEvidenceBytes {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:maxEvidenceBytes]), "") + "…"
}
