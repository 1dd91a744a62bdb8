package fluentbit

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/vmihailenco/msgpack/v5"
)

// Record is an event's body or metadata. Its values are whatever msgpack holds.
type Record map[string]any

// Text returns a value as fmt prints it, or "" if the key is absent.
func (r Record) Text(key string) string {
	switch value := r[key].(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		return fmt.Sprint(value)
	}
}

// Event is one event of a chunk.
type Event struct {
	Time     time.Time
	Metadata Record
	Body     Record
	RawBody  []byte // as it was decoded; Encode ignores it
}

// IsGroupMarker reports whether the event opens or closes a group of events.
func (e Event) IsGroupMarker() bool { return e.Time.Unix() >= 0xFFFFFFFE }

// Lines returns an event for each line, as tail makes them.
func Lines(lines ...string) []Event {
	now := time.Now()
	events := make([]Event, len(lines))
	for i, line := range lines {
		events[i] = Event{Time: now, Body: Record{"log": line}}
	}
	return events
}

// Encode returns the chunk that holds events. Keys are sorted.
func Encode(t testing.TB, events ...Event) []byte {
	t.Helper()
	var chunk bytes.Buffer
	encoder := msgpack.NewEncoder(&chunk)
	encoder.SetSortMapKeys(true)
	for _, e := range events {
		head := []byte{0x92, 0x92, 0xd7, 0} // two arrays of two, then eight bytes of extension 0
		head = binary.BigEndian.AppendUint32(head, uint32(e.Time.Unix()))
		chunk.Write(binary.BigEndian.AppendUint32(head, uint32(e.Time.Nanosecond())))
		for _, record := range []Record{e.Metadata, e.Body} {
			if record == nil {
				record = Record{}
			}
			if err := encoder.EncodeMapSorted(record); err != nil {
				t.Fatal(err)
			}
		}
	}
	return chunk.Bytes()
}

// Decode reads a chunk. With an error, rest starts at the event that it could not read.
func Decode(chunk []byte) (events []Event, rest []byte, err error) {
	input := bytes.NewReader(chunk)
	decoder := msgpack.NewDecoder(input)
	decoder.UseLooseInterfaceDecoding(true)
	unread := func() []byte { return chunk[len(chunk)-input.Len():] }
	for rest = chunk; len(rest) > 0; rest = unread() {
		var e Event
		if err := decodeHead(decoder, &e); err != nil {
			return events, rest, err
		}
		body := unread()
		if e.Body, err = decoder.DecodeMap(); err != nil {
			return events, rest, err
		}
		e.RawBody = body[:len(body)-input.Len()]
		events = append(events, e)
	}
	return events, nil, nil
}

func decodeHead(decoder *msgpack.Decoder, e *Event) error {
	for range 2 {
		if n, err := decoder.DecodeArrayLen(); err != nil {
			return err
		} else if n != 2 {
			return errors.New("an event is not [[time, metadata], body]")
		}
	}
	var stamp [8]byte
	if id, size, err := decoder.DecodeExtHeader(); err != nil {
		return err
	} else if id != 0 || size != len(stamp) {
		return errors.New("an event's time is not an EventTime")
	}
	err := decoder.ReadFull(stamp[:])
	if err == nil {
		e.Time = time.Unix(int64(binary.BigEndian.Uint32(stamp[:4])), int64(binary.BigEndian.Uint32(stamp[4:])))
		e.Metadata, err = decoder.DecodeMap()
	}
	return err
}
