package enrich

import (
	"fmt"
	"testing"
)

func TestRecordMetrics(t *testing.T) {
	h := open(t)
	h.expectMetric("records_total fatal", 0)
	h.lines(header, "E"+header[1:]+`"m" a="cut`, "plain", "plain")
	h.expectMetric("records_total info", 1)
	h.expectMetric("records_total error", 1)
	h.expectMetric("partial_records_total", 1)
	h.expectMetric("skipped_records_total", 2)
}

func TestLeaseMetrics(t *testing.T) {
	h := open(t)
	h.lines(at(0, attemptText), at(1, acquireText), at(5, "working"))
	h.expectMetric("leader_transitions_total ops/demo lost", 0)
	h.expectMetric("leader_losses_total ops/demo etcd_timeout", 0)
	h.expectMetric("leader_state ops/demo leader", 1)
	h.expectMetric("leader_last_evidence_timestamp_seconds ops/demo", float64(start.Unix()+5))

	h.lines(at(6, errorText), at(7, lossText), at(7, "leaderelection lost"))
	h.expectMetric("leader_transitions_total ops/demo lost", 1)
	h.expectMetric("leader_losses_total ops/demo etcd_timeout", 1)
	h.expectMetric("leader_state ops/demo leader", 0)
	h.expectMetric("leader_state ops/demo lost", 1)

	h.lines(at(8, `"Starting" version="v1.30.0"`))
	h.expectMetric("leader_state ops/demo lost", 0)

	h.lines(at(9, acquireText), by(2, 10, attemptText))
	h.lines(at(11, "the leader speaks"))
	h.lines(by(2, 12, "the standby speaks"))
	h.expectMetric("leader_state ops/demo leader", 1)

	h.lines(at(13, lossText))
	h.expectMetric("leader_losses_total ops/demo unknown", 1)
}

func TestLeaseLabelsAreBounded(t *testing.T) {
	h := open(t)
	h.lines(by(1, 0, `successfully acquired lease a"}\n`), by(2, 0, "leaderelection lost"))
	h.expectMetric("leader_transitions_total other leader", 1)
	h.expectMetric("leader_transitions_total unknown lost", 1)
	for i := range 300 {
		h.lines(by(10+i, 0, fmt.Sprint("successfully acquired lease ops/", i)))
	}
	h.expectMetric("leader_transitions_total ops/97 leader", 1)
	h.expectMetric("leader_transitions_total ops/98 leader", -1)
	h.expectMetric("leader_transitions_total other leader", 203)
}
