// Package codec takes the place of github.com/ugorji/go/codec in builds of the
// plugin. fluent-bit-go imports that for a decoder which we never call, and it
// would bring net/http, crypto/tls and html/template into every node's memory.
// These are the names that fluent-bit-go needs in order to compile.
package codec

import (
	"errors"
	"reflect"
)

// MsgpackHandle has no settings.
type MsgpackHandle struct{}

// SetBytesExt always fails.
func (*MsgpackHandle) SetBytesExt(reflect.Type, uint64, any) error { return errors.ErrUnsupported }

// Decoder decodes nothing.
type Decoder struct{}

// NewDecoderBytes returns a Decoder.
func NewDecoderBytes([]byte, *MsgpackHandle) *Decoder { return new(Decoder) }

// Decode always fails.
func (*Decoder) Decode(any) error { return errors.ErrUnsupported }
