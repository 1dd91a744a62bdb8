package main

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strconv"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/savedlog"
	"github.com/fluentbitklog/fluent-bit-klog/internal/field"
	"github.com/fluentbitklog/fluent-bit-klog/internal/option"
	"github.com/fluentbitklog/fluent-bit-klog/internal/pipeline"
)

// jsonEncoder writes records as lines of JSON. It does not build a line in
// memory, as encoding/json would: the text may be of any length.
type jsonEncoder struct {
	out     *bufio.Writer
	textKey string
	names   *field.Names
	keys    [field.Count]string // as in ,"severity":
	times   field.TimeEncoder

	colliding field.Set // the field whose key is textKey, if any
	movesText bool      // to the key that ECS has for it
}

func newJSONEncoder(out *bufio.Writer, config *option.Config) *jsonEncoder {
	e := &jsonEncoder{out: out, textKey: config.TextKey(), names: config.FieldNames()}
	for id := range field.Count {
		e.keys[id] = `,"` + e.names.Key(id) + `":`
	}
	if e.movesText = config.Scheme == field.ECS; e.movesText {
		e.textKey = field.ECSMessage
	} else if id, ok := e.names.ID(e.textKey); ok {
		e.colliding = 1 << id
	}
	return e
}

// encode writes a line with its result, which may be nil.
func (e *jsonEncoder) encode(line *savedlog.Line, result *pipeline.Result) error {
	_ = e.out.WriteByte('{')
	hasText := result == nil || !result.DropText
	if hasText {
		key := e.textKey
		if e.movesText && result != nil && result.Fields.Has.Has(field.Message) {
			key = field.ECSOriginal
		}
		writeJSONString(e.out, []byte(key))
		_ = e.out.WriteByte(':')
		if line.Rest == nil {
			writeJSONString(e.out, line.Text)
		} else if err := writeLongJSONString(e.out, io.MultiReader(bytes.NewReader(line.Text), line.Rest)); err != nil {
			return err
		}
	}
	if result != nil {
		e.writeFields(&result.Fields, line.Text, hasText)
	}
	_, err := e.out.WriteString("}\n") // reports the writer's first error
	return err
}

func (e *jsonEncoder) writeFields(values *field.Values, text []byte, hasText bool) {
	isFirst := !hasText
	for id := range values.Has.All {
		key := e.keys[id]
		if hasText && e.colliding.Has(id) { // as in the filter
			if bytes.Equal(values.Text(id), text) {
				continue
			}
			key = `,"` + field.FallbackKey(id) + `":`
		}
		if isFirst {
			key, isFirst = key[1:], false
		}
		_, _ = e.out.WriteString(key)
		e.writeValue(values, id)
	}
}

func (e *jsonEncoder) writeValue(values *field.Values, id field.ID) {
	spare := e.out.AvailableBuffer()
	switch field.Table[id].Kind {
	case field.KindText:
		writeJSONString(e.out, values.Text(id))
	case field.KindInt:
		_, _ = e.out.Write(strconv.AppendInt(spare, values.Int(id), 10))
	case field.KindTime:
		_, _ = e.out.Write(append(append(append(spare, '"'), e.times.Text(values.Int(id))[:]...), '"'))
	case field.KindSeconds:
		number := strconv.AppendFloat(spare, values.Seconds(id), 'f', -1, 64)
		if !slices.Contains(number, '.') { // a store that guesses types must see a float
			number = append(number, ".0"...)
		}
		_, _ = e.out.Write(number)
	case field.KindFlag:
		_, _ = e.out.WriteString("true")
	case field.KindPairs:
		separator := byte('{')
		for _, pair := range values.Pairs {
			_ = e.out.WriteByte(separator)
			writeJSONString(e.out, pair.Key)
			_ = e.out.WriteByte(':')
			writeJSONString(e.out, pair.Value)
			separator = ','
		}
		_ = e.out.WriteByte('}')
	}
}
