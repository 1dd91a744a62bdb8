// Package export reads the records that the filter has enriched, as a store gives them back.
package export

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/fluentbitklog/fluent-bit-klog/internal/field"
)

// Record is one stored record.
type Record struct {
	Text   []byte
	Fields field.Values
	Time   time.Time // the record's own, or zero
	// Source names the writer, if the record does. Run tells apart the runs of a container.
	Source, Run string
}

// exported is a record that is flattened, with each value as text, since some stores have no other type.
type exported map[string]string

type jsonObject map[string]json.RawMessage

// Read returns the records of a line that is an enriched record, a hit of
// Elasticsearch or OpenSearch, their whole response, or a line of Loki's logcli.
func Read(line []byte) []*Record {
	line = bytes.TrimSpace(line)
	has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
	if !bytes.HasPrefix(line, []byte("{")) || !has("klog_format") && !has("leader_state") && !has("leader_event") {
		return nil
	}
	var object jsonObject
	if json.Unmarshal(line, &object) != nil {
		return nil
	}
	var response struct {
		Hits []jsonObject `json:"hits"`
	}
	if json.Unmarshal(object["hits"], &response) != nil {
		response.Hits = []jsonObject{object}
	}
	var records []*Record
	for _, hit := range response.Hits {
		r := exported{}
		r.flatten(hit, "", 0)
		if _, ok := r.prefix(); ok || r["klog_format"] != "" {
			records = append(records, r.record())
		}
	}
	return records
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

func (r exported) record() *Record {
	record := &Record{Text: r.text(), Time: r.time()}
	record.Source, record.Run = r.origin()
	prefix, _ := r.prefix()
	names := field.NewNames(field.Default, prefix)
	for id := range field.Count {
		// The fallback key is ours, where the record had the usual one.
		if value := r.first(field.FallbackKey(id), names.Key(id)); value != "" {
			set(&record.Fields, id, value)
		}
	}
	return record
}

// set leaves a field absent if its value cannot be read.
func set(v *field.Values, id field.ID, value string) {
	switch field.Table[id].Kind {
	case field.KindText:
		v.SetText(id, []byte(value))
	case field.KindInt:
		if n, err := strconv.ParseInt(value, 10, 64); err == nil {
			v.SetInt(id, n)
		}
	case field.KindTime:
		if at, err := time.Parse(time.RFC3339, value); err == nil {
			v.SetInt(id, at.UnixMicro())
		}
	case field.KindSeconds:
		const century = 100 * 365 * 86400
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 && seconds < century {
			v.SetInt(id, int64(math.Round(seconds*1e6)))
		}
	case field.KindFlag:
		if value == "true" {
			v.SetFlag(id)
		}
	}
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
