package chunks

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// Generator encodes values in a random one of their legal widths, which no
// library does. With no Rand it takes the shortest.
type Generator struct{ *rand.Rand }

// Plain returns an event as tail writes it, of string keys and values in turn.
func Plain(at time.Time, keysAndValues ...string) []byte {
	event := binary.BigEndian.AppendUint64([]byte("\x92\x92\xd7\x00"), uint64(at.Unix())<<32|uint64(at.Nanosecond()))
	event = binary.BigEndian.AppendUint32(append(event, "\xdf\x00\x00\x00\x00\xdf"...), uint32(len(keysAndValues)/2))
	for _, text := range keysAndValues {
		event = append(event, Generator{}.Text(text)...)
	}
	return event
}

func (g Generator) choose(n int) int {
	if g.Rand == nil {
		return 0
	}
	return g.IntN(n)
}

// form is one way to write a size: in the code itself, or in width bytes after it.
type form struct {
	code  byte
	width int
	most  int
}

func (g Generator) sized(size int, forms ...form) []byte {
	forms = slices.DeleteFunc(forms, func(f form) bool { return size > f.most })
	f := forms[g.choose(len(forms))]
	if f.width == 0 {
		return []byte{f.code | byte(size)}
	}
	return append([]byte{f.code}, binary.BigEndian.AppendUint64(nil, uint64(size))[8-f.width:]...)
}

func wide(code8 byte) []form {
	return []form{{code8, 1, math.MaxUint8}, {code8 + 1, 2, math.MaxUint16}, {code8 + 2, 4, math.MaxUint32}}
}

// Text encodes a string.
func (g Generator) Text(text string) []byte {
	return append(g.sized(len(text), append([]form{{0xa0, 0, 31}}, wide(0xd9)...)...), text...)
}

// Int encodes an integer that is not negative.
func (g Generator) Int(n int) []byte {
	return g.sized(n, append(append([]form{{0, 0, 127}}, wide(0xcc)...), form{0xcf, 8, math.MaxInt},
		form{0xd0, 1, math.MaxInt8}, form{0xd1, 2, math.MaxInt16}, form{0xd2, 4, math.MaxInt32}, form{0xd3, 8, math.MaxInt})...)
}

// Float encodes a float of 64 bits.
func (Generator) Float(f float64) []byte {
	return binary.BigEndian.AppendUint64([]byte{0xcb}, math.Float64bits(f))
}

// Array encodes an array of encoded items.
func (g Generator) Array(items ...[]byte) []byte {
	return append(g.sized(len(items), append([]form{{0x90, 0, 15}}, wide(0xdb)[1:]...)...), slices.Concat(items...)...)
}

// Map encodes a map of encoded keys and values, in turn.
func (g Generator) Map(members ...[]byte) []byte {
	return append(g.sized(len(members)/2, append([]form{{0x80, 0, 15}}, wide(0xdd)[1:]...)...), slices.Concat(members...)...)
}

// Value returns a random value of any type, nested up to depth.
func (g Generator) Value(depth int) []byte {
	filler := func(n int) []byte { return []byte(strings.Repeat("\xc1", n)) }
	size := g.IntN(40)
	switch g.IntN(8 + 2*min(depth, 1)) {
	case 0:
		return []byte{[]byte{0xc0, 0xc2, 0xc3, 0xe0, 0xff}[g.IntN(5)]}
	case 1:
		return g.Int(g.IntN(1 << g.IntN(40)))
	case 2:
		return g.Float(g.NormFloat64())
	case 3:
		return append([]byte{0xca}, filler(4)...)
	case 4:
		return g.Text(string(filler(size)))
	case 5:
		return append(g.sized(size, wide(0xc4)...), filler(size)...)
	case 6:
		return append(g.sized(size, wide(0xc7)...), filler(1+size)...)
	case 7:
		return append([]byte{0xd4 + byte(size%5)}, filler(1+1<<(size%5))...)
	}
	var items [][]byte
	for range size % 4 * 2 {
		items = append(items, g.Value(depth-1))
	}
	if g.IntN(2) == 0 {
		return g.Array(items...)
	}
	return g.Map(items...)
}

// Event encodes an event in either form, with any type of time that holds at.
func (g Generator) Event(at time.Time, members ...[]byte) []byte {
	both := binary.BigEndian.AppendUint64(nil, uint64(at.Unix())<<32|uint64(at.Nanosecond()))
	stamp := append([]byte{0xd7, 0}, both...)
	switch choice := g.choose(4); {
	case choice == 1:
		stamp = append(append(g.sized(8, wide(0xc7)...), 0), both...)
	case choice == 2 && at.Nanosecond() == 0:
		stamp = g.Int(int(at.Unix()))
	case choice == 3 && at.Nanosecond()%250e6 == 0:
		stamp = g.Float(float64(at.UnixMilli()) / 1000)
	}
	switch g.choose(3) {
	case 0:
		stamp = g.Array(stamp, g.Map())
	case 1:
		stamp = g.Array(stamp, g.Map(g.Text("otlp"), g.Value(2)))
	}
	return g.Array(stamp, g.Map(members...))
}
