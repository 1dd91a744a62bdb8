package scan

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestIndexAgreesWithBytesIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func(most int) []byte {
		text := make([]byte, random.IntN(most))
		for i := range text {
			text[i] = "e tx?"[random.IntN(5)]
		}
		return text
	}
	for range 20000 {
		text, phrase := text(80), text(5)
		if got, want := Index(text, string(phrase)), bytes.Index(text, phrase); got != want {
			t.Fatalf("%q is found at %d in %q, want %d", phrase, got, text, want)
		}
	}
}
