package timeline

import (
	"bytes"
	"regexp"
	"slices"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/field"
)

// reply is what became of a failed request for a lease, as the rules need to know it.
type reply uint8

const (
	noReply      reply = iota // the error says only that time was up
	timedOut                  // the request went out, and nothing came back
	refused                   // nothing listened
	dropped                   // the connection broke, or a balancer had no server
	denied                    // by authorisation or admission
	unauthorized              // by authentication
	local                     // such as a failed lookup, or a conflict

	// These come from a running API server.
	serverTimedOut
	throttled
	etcdTimedOut
	etcdLeaderless
	etcdOutOfSpace
	etcdFailed

	replyCount
)

var replies = map[Optional]reply{
	"client_timeout": timedOut, "network": timedOut, "connection_refused": refused, "apiserver_unavailable": dropped,
	"forbidden": denied, "webhook": denied, "unauthorized": unauthorized, "dns": local, "tls": local, "conflict": local, "bad_request": local,
	"apiserver_timeout": serverTimedOut, "apiserver_throttled": throttled,
	"etcd_timeout": etcdTimedOut, "etcd_leader": etcdFailed, "etcd_other": etcdFailed,
}

var requestTimeout = regexp.MustCompile(`\?timeout=([0-9.ms]+)`)

// errorSample keeps an election's error. Its took is the request's own time limit.
func errorSample(o *observation, v *field.Values) sample {
	text := slices.Concat(o.text, v.Text(field.Message), v.Text(field.Error))
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(text, []byte(phrase)) })
	}
	s := sample{logLine: o.logLine, topic: topic{lease: o.lease, reply: replies[o.cause]}}
	switch {
	case o.cause == "deadline_exceeded" && has("://"), o.cause == "tls" && has("handshake timeout"):
		s.reply = timedOut
	case o.cause == "network" && has("EOF", "connection reset", "broken pipe"):
		s.reply = dropped
	case s.reply == etcdFailed && has("etcdserver: no leader"):
		s.reply = etcdLeaderless
	case s.reply == etcdFailed && has("database space exceeded"):
		s.reply = etcdOutOfSpace
	case o.cause == "" && has("denied the request", "denied request", "is forbidden"):
		s.reply = denied
	}
	if limit := requestTimeout.FindSubmatch(text); limit != nil {
		took, _ := time.ParseDuration(string(limit[1])) // 0 if it cannot be read
		s.took = took.Microseconds()
	}
	return s
}

func replied(kinds ...reply) func(*sample) bool {
	return func(s *sample) bool { return slices.Contains(kinds, s.reply) }
}
