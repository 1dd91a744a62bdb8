package election

import (
	"bytes"
	"math/bits"

	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
)

// Cause says why a request for a lease failed, such as "etcd_timeout".
// It is empty if the error does not say.
type Cause string

const (
	causeCanceled         Cause = "canceled"
	causeDeadlineExceeded Cause = "deadline_exceeded"
)

// causes is tried in order: an error that wraps others comes before them.
var causes = []struct {
	cause   Cause
	phrases []string
}{
	{causeCanceled, []string{"context canceled"}},
	{"etcd_leader", []string{"etcdserver: leader changed", "etcdserver: no leader", "possibly due to previous leader failure"}},
	{"etcd_timeout", []string{"etcdserver: request timed out"}},
	{"etcd_other", []string{"etcdserver: mvcc: database space exceeded", "etcdserver: too many requests", "etcd cluster is unavailable", "rpc error: code = Unavailable"}},
	{"webhook", []string{"failed calling webhook"}},
	{"forbidden", []string{"is forbidden: User", "cannot get resource", "cannot update resource"}},
	{"unauthorized", []string{"Unauthorized", "the server has asked for the client to provide credentials"}},
	{"conflict", []string{"the object has been modified", "Operation cannot be fulfilled", "already exists"}},
	{"apiserver_throttled", []string{"the server has received too many requests", "Too many requests, please try again later"}},
	{"client_rate_limiter", []string{"client rate limiter Wait returned an error"}},
	{"dns", []string{"no such host", "dial tcp: lookup "}},
	{"tls", []string{"x509:", "net/http: TLS handshake timeout"}},
	{"connection_refused", []string{"connection refused"}},
	{"network", []string{
		"i/o timeout", ": EOF", "unexpected EOF", "no route to host", "network is unreachable",
		"connection reset by peer", "http2: client connection lost", "broken pipe",
	}},
	{"apiserver_timeout", []string{"the server was unable to return a response in the time allotted", "request did not complete within"}},
	{"apiserver_unavailable", []string{"the server is currently unable to handle the request", "apiserver is shutting down", "an error on the server ("}},
	{"bad_request", []string{"the server rejected our request"}},
	{"client_timeout", []string{"Client.Timeout exceeded"}},
	{causeDeadlineExceeded, []string{"context deadline exceeded"}},
}

// LossCauses returns every cause that a lost lease can have.
func LossCauses() []Cause {
	var list []Cause
	for _, c := range causes {
		if c.cause != causeCanceled {
			list = append(list, c.cause)
		}
	}
	return list
}

// clue is one phrase of a cause.
type clue struct {
	cause  Cause
	phrase string
}

// clueSet has a bit for each position in clues.
type clueSet uint64

// cluesWith[i][c] are those whose i-th byte is c. They let one pass look for all phrases.
var clues, cluesWith = indexClues()

func indexClues() (list []clue, with *[3][256]clueSet) {
	with = new([3][256]clueSet)
	for _, c := range causes {
		for _, phrase := range c.phrases {
			for i := range with {
				with[i][phrase[i]] |= 1 << len(list)
			}
			list = append(list, clue{c.cause, phrase})
		}
	}
	return list, with
}

func causeOf(err []byte) Cause {
	var found clueSet
	for len(err) > 0 {
		var text []byte
		text, err = cutURL(err) // a lease may be called "x509"
		found |= cluesIn(text)
	}
	if found == 0 {
		return ""
	}
	return clues[bits.TrailingZeros64(uint64(found))].cause
}

func cluesIn(text []byte) (found clueSet) {
	with := cluesWith
	for i := 2; i < len(text); i++ {
		for set := with[0][text[i-2]] & with[1][text[i-1]] & with[2][text[i]]; set != 0; set &= set - 1 {
			if n := bits.TrailingZeros64(uint64(set)); scan.HasPrefix(text[i-2:], clues[n].phrase) {
				found |= 1 << n
			}
		}
	}
	return found
}

// cutURL returns the text on either side of the first URL, whose scheme counts as text.
func cutURL(text []byte) (before, after []byte) {
	before, rest, _ := bytes.Cut(text, []byte("://"))
	url, _, _ := bytes.Cut(rest, []byte(" "))
	url, _, _ = bytes.Cut(url, []byte(`"`))
	url = bytes.TrimSuffix(url, []byte(":")) // an unquoted URL runs up to ": EOF"
	return before, rest[len(url):]
}
