package enrich

import (
	"math/bits"
	"strings"
)

// field is one of the keys that the filter adds. They are written in this order.
type field uint8

const (
	fieldSeverity field = iota
	fieldMessage
	fieldSourceFile
	fieldSourceLine
	fieldSourceDir
	fieldFormat
	fieldTime
	fieldPID
	fieldVerbosity
	fieldLogger
	fieldError
	fieldPairs
	fieldPartial
	fieldState
	fieldLease
	fieldLeasesHeld
	fieldEvent
	fieldChangedFrom
	fieldIdentity
	fieldHolder
	fieldCause
	fieldWait
	fieldTenure
	fieldFailing
	fieldInferred
	fieldCount
)

var defaultNames = [fieldCount]string{
	fieldSeverity:    "severity",
	fieldMessage:     "message",
	fieldSourceFile:  "source_file",
	fieldSourceLine:  "source_line",
	fieldSourceDir:   "source_dir",
	fieldFormat:      "klog_format",
	fieldTime:        "klog_time",
	fieldPID:         "klog_pid",
	fieldVerbosity:   "klog_verbosity",
	fieldLogger:      "klog_logger",
	fieldError:       "klog_error",
	fieldPairs:       "klog_fields",
	fieldPartial:     "klog_partial",
	fieldState:       "leader_state",
	fieldLease:       "leader_lease",
	fieldLeasesHeld:  "leader_leases_held",
	fieldEvent:       "leader_event",
	fieldChangedFrom: "leader_changed_from",
	fieldIdentity:    "leader_identity",
	fieldHolder:      "leader_holder",
	fieldCause:       "leader_cause",
	fieldWait:        "leader_wait_seconds",
	fieldTenure:      "leader_tenure_seconds",
	fieldFailing:     "leader_failing_seconds",
	fieldInferred:    "leader_inferred",
}

// ownPrefix starts the names that need no prefix, and those used in a collision.
const ownPrefix = "klog_"

// fieldSet has one bit for each field.
type fieldSet uint32

const (
	// markFields show that a record has been through the filter.
	markFields fieldSet = 1<<fieldFormat | 1<<fieldState | 1<<fieldEvent
	pairFields fieldSet = 1<<fieldLogger | 1<<fieldError | 1<<fieldPairs
	bodyFields          = pairFields | 1<<fieldMessage
)

func (s fieldSet) has(f field) bool { return s&(1<<f) != 0 }

func (s fieldSet) count() int { return bits.OnesCount32(uint32(s)) }

// names are the fields' keys under one configuration.
type names struct {
	usual    [fieldCount]string
	fallback [fieldCount]string // for a record that has the usual key
}

func newNames(prefix string) *names {
	var n names
	for f, name := range defaultNames {
		n.usual[f], n.fallback[f] = name, ownPrefix+name
		if !strings.HasPrefix(name, ownPrefix) {
			n.usual[f] = prefix + name
		}
	}
	return &n
}
