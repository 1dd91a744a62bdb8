package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEveryByteSurvivesJSONAtEveryPlace(t *testing.T) {
	const plain = "abcdefghijklmnopqrs"
	for b := range 256 {
		for at := range len(plain) {
			text := plain[:at] + string([]byte{byte(b)}) + plain[at:]
			encoded := appendJSONString(nil, []byte(text))
			var got string
			must(t, json.Unmarshal(encoded, &got))
			if got != strings.ToValidUTF8(text, "\ufffd") || strings.Contains(string(encoded), "\x7f") {
				t.Errorf("%q gives %s", text, encoded)
			}
		}
	}
}
