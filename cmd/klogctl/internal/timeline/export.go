package timeline

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
)

// exported is a record that the filter has already enriched, as a store gives
// it back: flattened, with each value as text, since some stores have no other type.
type exported map[string]string

type jsonObject map[string]json.RawMessage

// readExport returns the records of a line that is an enriched record, a hit of
// Elasticsearch or OpenSearch, their whole response, or a line of Loki's logcli.
func readExport(line []byte) ([]exported, bool) {
	line = bytes.TrimSpace(line)
	has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
	var object jsonObject
	if !bytes.HasPrefix(line, []byte("{")) || !has("klog_format") && !has("leader_state") && !has("leader_event") ||
		json.Unmarshal(line, &object) != nil {
		return nil, false
	}
	var response struct {
		Hits []jsonObject `json:"hits"`
	}
	if json.Unmarshal(object["hits"], &response) != nil {
		response.Hits = []jsonObject{object}
	}
	var records []exported
	for _, hit := range response.Hits {
		r := exported{}
		r.flatten(hit, "", 0)
		if _, ok := r.prefix(); ok || r["klog_format"] != "" {
			records = append(records, r)
		}
	}
	return records, len(records) > 0
}

func (r exported) flatten(object jsonObject, path string, depth int) {
	for key, raw := range object {
		value := string(raw)
		if raw[0] == '"' && json.Unmarshal(raw, &value) != nil || string(raw) == "null" {
			continue
		}
		wrapper := path == "" && (key == "_source" || depth == 0 && (key == "labels" || key == "line"))
		if wrapper || key == "kubernetes" {
			var inner jsonObject
			if depth < 2 && json.Unmarshal([]byte(value), &inner) == nil {
				if wrapper {
					r.flatten(inner, "", depth+1)
				} else {
					r.flatten(inner, key+".", depth+1)
				}
				continue
			}
		}
		r[path+key] = value
	}
}

// prefix finds what the filter's `prefix` option was.
func (r exported) prefix() (prefix string, ok bool) {
	for key := range r {
		for _, name := range []string{"leader_state", "leader_event"} {
			found, is := strings.CutSuffix(key, name)
			// "klog_" marks a collision; what lies under klog_fields is the program's own.
			if is && !strings.HasPrefix(found, "klog_") && (!ok || len(found) < len(prefix)) {
				prefix, ok = found, true
			}
		}
	}
	return prefix, ok
}

func (r exported) observation() *observation {
	o := &observation{}
	prefix, _ := r.prefix()
	for key, value := range r {
		name, prefixed := strings.CutPrefix(key, prefix)
		switch {
		case strings.HasPrefix(key, "klog_leader_"): // ours, where the record had a key of that name
			o.set([]byte(strings.TrimPrefix(key, "klog_")), []byte(value))
		case strings.HasPrefix(key, "klog_"):
			o.set([]byte(key), []byte(value))
		case prefixed && r["klog_"+name] == "":
			o.set([]byte(name), []byte(value))
		}
	}
	return o
}

func (r exported) first(keys ...string) string {
	for _, key := range keys {
		if r[key] != "" {
			return r[key]
		}
	}
	return ""
}

func (r exported) text() []byte {
	prefix, _ := r.prefix()
	return []byte(r.first("log", "MESSAGE", "_msg", "klog_message", prefix+"message", "line"))
}

// time returns the record's own time, or zero.
func (r exported) time() time.Time {
	for _, key := range []string{"time", "@timestamp", "_time", "timestamp", "date"} {
		if at, err := time.Parse(time.RFC3339, r[key]); err == nil {
			return at
		}
		if seconds, err := strconv.ParseFloat(r[key], 64); err == nil && seconds > 0 && seconds < math.MaxUint32 {
			return time.UnixMicro(int64(math.Round(seconds * 1e6)))
		}
	}
	return time.Time{}
}

// origin names the pod's container, the journal process or the tailed file that
// the record is from, if it says. The detail tells apart the runs of a container.
func (r exported) origin() (name, detail string) {
	kubernetes := func(key string, others ...string) string {
		return r.first(append([]string{"kubernetes." + key, "kubernetes_" + key, key}, others...)...)
	}
	join := func(separator string, parts ...string) string {
		return strings.Join(strings.Fields(strings.Join(parts, " ")), separator)
	}
	id := kubernetes("docker_id", "CONTAINER_ID", "kubernetes.container_id", "kubernetes.pod_id")
	const shortID = 12
	if detail = id; len(id) >= 64 {
		detail = id[len(id)-64:][:shortID]
	}
	// In a merged JSON line, a "pod" or a "file" is one that the program talks about.
	merged := r["caller"] != ""
	if pod := kubernetes("pod_name"); pod != "" || r["pod"] != "" && r["container"] != "" && !merged {
		return join("/", kubernetes("namespace_name", "namespace"), kubernetes("pod_name", "pod"), kubernetes("container_name", "container")), detail
	}
	program := r.first("CONTAINER_NAME", "SYSLOG_IDENTIFIER", "_COMM", "_SYSTEMD_UNIT")
	if pid := r["_PID"]; pid != "" {
		program += "[" + pid + "]"
	}
	if name = join(" ", r["_HOSTNAME"], program); name != "" {
		return name, detail
	}
	if name = r.first("tag", "_tag", "flb-key"); name == "" && !merged {
		name = r.first("file", "filename", "path", "log_file") // common values of tail's path_key
	}
	if name != "" {
		return name, detail
	}
	return detail, ""
}
