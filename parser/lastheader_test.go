package parser

import (
	"reflect"
	"strings"
	"testing"
)

func TestALineAfterALikeHeaderReadsAsItDoesAlone(t *testing.T) {
	const start = "I0228 09:59:59.999999     123 "
	firsts := []string{
		start + "demo.go:40] a message",
		start + "a_name_of_several_words.go:1234567] [::1]:80] x",
		"E20260228 09:59:59.999999     123 demo.go:40] a message",
		"W0228 09:59:59.999999 1234567 é.go:7] a message",
		"W0228 09:59:59.999999 12345678 a.go:7] a message",
		"I0228 09:59:59.999999] from ktesting, which has no source",
	}
	fast := 0
	check := func(first, line string) {
		var alone, after Parser
		if _, ok := after.Parse([]byte(first)); !ok {
			t.Fatalf("%q is not read", first)
		}
		if after.lastHeader.readFast([]byte(line), new(Entry)) > 0 {
			fast++
		}
		want, wantOK := alone.Parse([]byte(line))
		if got, ok := after.Parse([]byte(line)); ok != wantOK || ok && !reflect.DeepEqual(got, want) {
			t.Fatalf("%q after %q is %+v, %v; alone it is %+v, %v", line, first, got, ok, want, wantOK)
		}
	}
	for _, first := range firsts {
		for i := range first {
			check(first, first[:i])
			check(first, first[:i]+first[i+1:])
			for _, c := range []byte("\x00\n ./01569:;E\\]^a\xaf\xba\xdd") {
				check(first, first[:i]+string([]byte{c})+first[i+1:])
				check(first, first[:i]+string([]byte{c})+first[i:])
			}
		}
	}
	for size := range maxHeaderBytes {
		check(firsts[0], start+strings.Repeat("n", size)+":1] a message")
	}
	check(firsts[0], "I0228 09:59:60.000000     123 demo.go:40] a leap second")
	if fast < 1000 {
		t.Errorf("only %d lines took the fast path", fast)
	}
}
