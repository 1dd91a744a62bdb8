package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/savedlog"
)

// Record is an enriched line.
type Record struct {
	event   []byte
	line    *savedlog.Line
	textKey string

	input   bytes.Reader
	decoder *msgpack.Decoder
	number  []byte
}

// Scalars calls visit with each field that is not a map, and its value as text.
// Both are valid only during the call.
func (r *Record) Scalars(visit func(name, value []byte)) error {
	return r.eachField(func(name []byte) error {
		if r.atMap() {
			return r.decoder.Skip()
		}
		value, _, err := r.scalar()
		if err == nil {
			visit(name, value)
		}
		return err
	})
}

// eachField calls read with the decoder at each field's value, which read must consume.
func (r *Record) eachField(read func(name []byte) error) error {
	r.input.Reset(r.event)
	if _, err := r.decoder.DecodeArrayLen(); err != nil {
		return err
	}
	if err := r.decoder.Skip(); err != nil {
		return err
	}
	return r.eachKey(func(name []byte) error {
		if (string(name) == outputKey || string(name) == timeKey) && string(name) != r.textKey {
			return r.decoder.Skip()
		}
		return read(name)
	})
}

func (r *Record) eachKey(read func(key []byte) error) error {
	count, err := r.decoder.DecodeMapLen()
	for ; err == nil && count > 0; count-- {
		var key []byte
		if key, err = r.text(); err == nil {
			err = read(key)
		}
	}
	return err
}

func (r *Record) atMap() bool {
	code, err := r.decoder.PeekCode()
	return err == nil && (msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32)
}

// text reads a string in place.
func (r *Record) text() ([]byte, error) {
	length, err := r.decoder.DecodeBytesLen()
	if err != nil {
		return nil, err
	}
	if length < 0 || length > r.input.Len() {
		return nil, errors.New("the enricher wrote a broken string")
	}
	start := len(r.event) - r.input.Len()
	_, err = r.input.Seek(int64(length), io.SeekCurrent)
	return r.event[start : start+length], err
}

// scalar reads a string, or else a number or boolean, which it spells as JSON does.
func (r *Record) scalar() (value []byte, isString bool, err error) {
	code, err := r.decoder.PeekCode()
	switch {
	case err != nil:
		return nil, false, err
	case msgpcode.IsString(code):
		value, err = r.text()
		return value, true, err
	case code == msgpcode.True || code == msgpcode.False:
		r.number = strconv.AppendBool(r.number[:0], code == msgpcode.True)
		err = r.decoder.Skip()
	case code == msgpcode.Float || code == msgpcode.Double:
		var f float64
		f, err = r.decoder.DecodeFloat64()
		r.number = strconv.AppendFloat(r.number[:0], f, 'f', -1, 64)
		if !bytes.ContainsRune(r.number, '.') { // a store that guesses types must see a float
			r.number = append(r.number, ".0"...)
		}
	default:
		var n int64
		if n, err = r.decoder.DecodeInt64(); err != nil {
			err = fmt.Errorf("the enricher wrote a value of an unexpected type: %w", err)
		}
		r.number = strconv.AppendInt(r.number[:0], n, 10)
	}
	return r.number, false, err
}
