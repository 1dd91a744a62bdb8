package field

import (
	"cmp"
	"strings"
)

// ownPrefix starts the names that need no prefix, and those used in a collision.
const ownPrefix = "klog_"

// Names are the fields' keys under one configuration.
type Names struct {
	keys [Count]string
	ids  map[string]ID
}

// NewNames puts prefix before each of the scheme's names that does not start with klog_.
func NewNames(scheme Scheme, prefix string) *Names {
	n := &Names{ids: make(map[string]ID, Count)}
	for id := range Count {
		key := cmp.Or(Table[id].Names[scheme], id.String())
		if !strings.HasPrefix(key, ownPrefix) {
			key = prefix + key
		}
		n.keys[id], n.ids[key] = key, id
	}
	return n
}

// Key returns a field's key.
func (n *Names) Key(id ID) string { return n.keys[id] }

// ID returns the field that has a key.
func (n *Names) ID(key string) (ID, bool) {
	id, ok := n.ids[key]
	return id, ok
}

// FallbackKey returns a field's key in a record that has another use for the first.
func FallbackKey(id ID) string { return ownPrefix + id.String() }

// ECS's keys for a record's text. Its own "log" is an object, which a string of that name would clash with.
const (
	ECSMessage  = "message"
	ECSOriginal = "event.original"
	// ECSFallback is for a record that has both.
	ECSFallback = ownPrefix + "original"
)
