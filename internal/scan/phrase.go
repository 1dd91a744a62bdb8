package scan

import "bytes"

// commonness ranks bytes by how often log messages have them. The rarest are 0.
var commonness = func() (ranks [256]uint8) {
	for rank, c := range `xwybk:"/0hf.vgmupdlcsniaort e` {
		ranks[c] = uint8(1 + rank)
	}
	return ranks
}()

// Index is bytes.Index for a phrase in a message. That stops at each of the
// phrase's first letters, and this only at its rarest.
func Index(text []byte, phrase string) int {
	if len(phrase) == 0 {
		return 0
	}
	rarest, least := 0, commonness[phrase[0]]
	for i := 1; i < len(phrase) && least > 0; i++ {
		if rank := commonness[phrase[i]]; rank < least {
			rarest, least = i, rank
		}
	}
	for at := 0; at+len(phrase) <= len(text); at++ {
		distance := bytes.IndexByte(text[at+rarest:], phrase[rarest])
		if distance < 0 {
			break
		}
		if at += distance; HasPrefix(text[at:], phrase) {
			return at
		}
	}
	return -1
}
