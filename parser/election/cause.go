package election

import "bytes"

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

// clue is one phrase of a cause. Most errors lack one of its letters, which
// spares the search.
type clue struct {
	cause  Cause
	phrase []byte
	needs  byteSet
}

var clues = func() (list []clue) {
	for _, c := range causes {
		for _, phrase := range c.phrases {
			list = append(list, clue{c.cause, []byte(phrase), byteSetOf([]byte(phrase))})
		}
	}
	return list
}()

// byteSet has a bit for each byte of a text. Bytes share bits, so only a
// missing bit proves anything.
type byteSet uint64

func byteSetOf(text []byte) (set byteSet) {
	for _, c := range text {
		set |= 1 << (c % 64)
	}
	return set
}

func causeOf(err []byte) Cause {
	if len(err) == 0 {
		return ""
	}
	var buffer [256]byte
	err = appendWithoutURLs(buffer[:0], err) // a lease may be called "x509"
	present := byteSetOf(err)
	for i := range clues {
		if c := &clues[i]; c.needs&^present == 0 && bytes.Contains(err, c.phrase) {
			return c.cause
		}
	}
	return ""
}

// appendWithoutURLs appends text to dst, less all of each URL after its scheme.
func appendWithoutURLs(dst, text []byte) []byte {
	for {
		before, rest, found := bytes.Cut(text, []byte("://"))
		dst = append(dst, before...)
		if !found {
			return dst
		}
		url, _, _ := bytes.Cut(rest, []byte(" "))
		url, _, _ = bytes.Cut(url, []byte(`"`))
		url = bytes.TrimSuffix(url, []byte(":")) // an unquoted URL runs up to ": EOF"
		text = rest[len(url):]
	}
}
