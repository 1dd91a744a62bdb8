// Package record passes saved lines through the filter's enricher, and reads the records that come out.
package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/savedlog"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/enrich"
)

// The keys by which the enricher knows a container runtime's record. They are not printed.
const (
	outputKey = "stream"
	timeKey   = "time"
)

// Enricher turns lines into records. It is not safe for concurrent use.
type Enricher struct {
	filter  *enrich.Enricher
	textKey string
	now     func() time.Time

	tag      []byte
	chunk    bytes.Buffer
	encoder  *msgpack.Encoder
	enriched []byte
	record   Record
}

// NewEnricher returns an Enricher that gives a line with no envelope the time that now returns.
func NewEnricher(options enrich.Options, now func() time.Time, warn func(message string)) (*Enricher, error) {
	filter, err := enrich.New(options, warn)
	if err != nil {
		return nil, err
	}
	e := &Enricher{filter: filter, textKey: options.TextKey(), now: now}
	e.encoder = msgpack.NewEncoder(&e.chunk)
	e.record.textKey = e.textKey
	e.record.decoder = msgpack.NewDecoder(&e.record.input)
	return e, nil
}

// Enrich returns the record of a line of the named input. It is valid as long as line is.
func (e *Enricher) Enrich(input string, line *savedlog.Line) (*Record, error) {
	e.tag = append(append(append(e.tag[:0], input...), 0), line.Source...)
	if err := e.encode(line); err != nil {
		return nil, err
	}
	chunk, changed, err := e.filter.Enrich(e.enriched[:0], e.tag, e.chunk.Bytes())
	if err != nil {
		return nil, err
	}
	if changed {
		e.enriched = chunk
	} else {
		chunk = e.chunk.Bytes()
	}
	e.record.event, e.record.line = chunk, line
	return &e.record, nil
}

// Close writes the state file, if the options name one.
func (e *Enricher) Close() { e.filter.Close() }

// encode writes line as Fluent Bit's event: [[time, metadata], record].
func (e *Enricher) encode(line *savedlog.Line) error {
	at := line.Time
	if at.IsZero() {
		at = e.now()
	}
	hasOutput := (line.Zoned || line.Output != "") && e.textKey != outputKey
	hasTime := line.Zoned && e.textKey != timeKey
	keys := 1
	for _, has := range []bool{hasOutput, hasTime} {
		if has {
			keys++
		}
	}
	e.chunk.Reset()
	e.chunk.Grow(len(line.Text) + len(e.textKey) + 64)
	enc := e.encoder
	err := errors.Join(enc.EncodeArrayLen(2), enc.EncodeArrayLen(2), e.encodeTime(at), enc.EncodeMapLen(0),
		enc.EncodeMapLen(keys), enc.EncodeString(e.textKey), enc.EncodeString(string(line.Text)))
	if hasOutput {
		err = errors.Join(err, enc.EncodeString(outputKey), enc.EncodeString(line.Output))
	}
	if hasTime {
		err = errors.Join(err, enc.EncodeString(timeKey), enc.EncodeString(""))
	}
	return err
}

// encodeTime writes Fluent Bit's EventTime, whose seconds have 32 bits.
func (e *Enricher) encodeTime(at time.Time) error {
	var eventTime [8]byte
	binary.BigEndian.PutUint32(eventTime[:4], uint32(min(max(at.Unix(), 0), math.MaxInt32*2-1)))
	binary.BigEndian.PutUint32(eventTime[4:], uint32(at.Nanosecond()))
	err := e.encoder.EncodeExtHeader(0, len(eventTime))
	e.chunk.Write(eventTime[:])
	return err
}
