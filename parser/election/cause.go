package election

import (
	"bytes"
	"regexp"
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
	{"etcd_other", []string{"etcdserver: mvcc: database space exceeded", "etcdserver: too many requests", "etcd cluster is unavailable"}},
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
		"connection reset by peer", "http2: client connection lost",
	}},
	{"apiserver_timeout", []string{"the server was unable to return a response in the time allotted", "request did not complete within"}},
	{"apiserver_unavailable", []string{"the server is currently unable to handle the request", "apiserver is shutting down", "an error on the server ("}},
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

// urlPattern stops short of the colon that follows an unquoted URL.
var urlPattern = regexp.MustCompile(`https?://[^\s"]*[^\s":]`)

func causeOf(err []byte) Cause {
	if len(err) == 0 {
		return ""
	}
	err = urlPattern.ReplaceAll(err, nil) // a lease may be called "x509"
	for _, c := range causes {
		for _, phrase := range c.phrases {
			if bytes.Contains(err, []byte(phrase)) {
				return c.cause
			}
		}
	}
	return ""
}
