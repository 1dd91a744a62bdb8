package scan

import "bytes"

// commonness ranks bytes by how often log messages have them. The rarest are 0.
var commonness = func() (ranks [256]uint8) {
	for rank, c := range `xwybk:"/0hf.vgmupdlcsniaort e` {
		ranks[c] = uint8(1 + rank)
	}
	return ranks
}()

// mostStops is where Cut gives up on a byte that is not rare in this text.
const mostStops = 8

// Cut is bytes.Cut for a phrase in a message. That stops at each of the
// phrase's first letters, and this only at its rarest.
func Cut(text, phrase []byte) (before, after []byte, found bool) {
	rarest := 0
	for i := 1; i < len(phrase) && commonness[phrase[rarest]] > 0; i++ {
		if commonness[phrase[i]] < commonness[phrase[rarest]] {
			rarest = i
		}
	}
	for at, stops := 0, 0; stops < mostStops && len(phrase) > 0; at, stops = at+1, stops+1 {
		distance := bytes.IndexByte(text[min(at+rarest, len(text)):], phrase[rarest])
		if distance < 0 {
			return text, nil, false
		}
		if at += distance; bytes.HasPrefix(text[at:], phrase) {
			return text[:at], text[at+len(phrase):], true
		}
	}
	return bytes.Cut(text, phrase)
}
