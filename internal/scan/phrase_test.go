package scan

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestCutAgreesWithBytesCut(t *testing.T) {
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
		before, after, found := new(NewPhrase(phrase)).Cut(text)
		if wantBefore, wantAfter, want := bytes.Cut(text, phrase); found != want || !bytes.Equal(before, wantBefore) || !bytes.Equal(after, wantAfter) {
			t.Fatalf("%q cuts %q into %q and %q, %t", phrase, text, before, after, found)
		}
	}
}
