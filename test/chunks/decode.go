// Package chunks makes and reads Fluent Bit chunks for tests. It reads with
// vmihailenco/msgpack, as the oracle for the plugin's own reader and writer.
package chunks

import (
	"bytes"
	"fmt"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Event is one event, in parts that are still encoded.
type Event struct {
	Raw     []byte
	Header  []byte // the time, or the time and metadata
	Members []Member
}

// Member is a key and value of a record. Key is empty if it is not a string.
type Member struct {
	Key   string
	Value []byte
}

// Decode reads a whole chunk.
func Decode(chunk []byte) ([]Event, error) {
	var events []Event
	decoder := msgpack.NewDecoder(bytes.NewReader(chunk))
	for size := 0; size < len(chunk); {
		raw, err := decoder.DecodeRaw()
		if err != nil {
			return nil, err
		}
		size += len(raw)
		parts := msgpack.NewDecoder(bytes.NewReader(raw))
		if count, err := parts.DecodeArrayLen(); err != nil || count != 2 {
			return nil, fmt.Errorf("%x is no array of two", raw)
		}
		event := Event{Raw: raw}
		if event.Header, err = parts.DecodeRaw(); err != nil {
			return nil, err
		}
		if event.Members, err = decodeMembers(parts); err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return events, nil
}

func decodeMembers(decoder *msgpack.Decoder) ([]Member, error) {
	code, err := decoder.PeekCode()
	if err != nil || !msgpcode.IsFixedMap(code) && code != msgpcode.Map16 && code != msgpcode.Map32 {
		return nil, err
	}
	count, err := decoder.DecodeMapLen()
	var members []Member
	for ; err == nil && count > 0; count-- {
		var m Member
		if code, _ := decoder.PeekCode(); msgpcode.IsString(code) {
			m.Key, err = decoder.DecodeString()
		} else {
			err = decoder.Skip()
		}
		if err == nil {
			m.Value, err = decoder.DecodeRaw()
		}
		members = append(members, m)
	}
	return members, err
}
