package option

import (
	"regexp"
	"strings"
)

// MaxStreamKeys bounds the option stream_keys.
const MaxStreamKeys = 8

// Accessor is a path of keys into a record: $kubernetes['docker_id'].
type Accessor []string

const subkey = `\[(?:'([^']+)'|"([^"]+)")\]`

var (
	accessorPattern = regexp.MustCompile(`^\$([\w.@/-]+)((?:` + subkey + `)*)\s*(?:,\s*|$)`)
	subkeyPattern   = regexp.MustCompile(subkey)
)

// parseAccessors reads a list with commas between.
func parseAccessors(list string) (accessors []Accessor, ok bool) {
	for list != "" {
		match := accessorPattern.FindStringSubmatch(list)
		if match == nil {
			return nil, false
		}
		path := Accessor{match[1]}
		for _, key := range subkeyPattern.FindAllStringSubmatch(match[2], -1) {
			path = append(path, key[1]+key[2])
		}
		accessors, list = append(accessors, path), strings.TrimPrefix(list, match[0])
	}
	return accessors, true
}
