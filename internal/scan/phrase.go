package scan

import (
	"bytes"
	"math"
)

// commonness ranks bytes by how often log messages have them. The rarest are 0.
var commonness = func() (ranks [256]uint8) {
	for rank, c := range `xwybk:"/0hf.vgmupdlcsniaort e` {
		ranks[c] = uint8(1 + rank)
	}
	return ranks
}()

// mostStops is where Cut gives up on a byte that is not rare in this text.
const mostStops = 8

// Phrase is a text to look for in messages. bytes.Cut stops at each of its
// first letters, and a Phrase only at its rarest.
type Phrase struct {
	Text   []byte
	rarest int
}

// NewPhrase does not copy text.
func NewPhrase(text []byte) Phrase {
	rarest, least := 0, uint8(math.MaxUint8)
	for i, c := range text {
		if commonness[c] < least {
			rarest, least = i, commonness[c]
		}
	}
	return Phrase{text, rarest}
}

// Cut is bytes.Cut(text, p.Text).
func (p *Phrase) Cut(text []byte) (before, after []byte, found bool) {
	for at, stops := 0, 0; stops < mostStops && len(p.Text) > 0; at, stops = at+1, stops+1 {
		distance := bytes.IndexByte(text[min(at+p.rarest, len(text)):], p.Text[p.rarest])
		if distance < 0 {
			return text, nil, false
		}
		if at += distance; bytes.HasPrefix(text[at:], p.Text) {
			return text[:at], text[at+len(p.Text):], true
		}
	}
	return bytes.Cut(text, p.Text)
}
