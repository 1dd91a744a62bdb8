package savedlog

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// dockerPiece is the length at which Docker cuts a line.
const dockerPiece = 16 << 10

// jsonEnvelope takes off Docker's json-file envelope, or that of `journalctl -o json`.
func (u *unwrapper) jsonEnvelope(line *unwrapped) bool {
	if !bytes.HasPrefix(line.Text, []byte("{")) || line.Rest != nil {
		return false
	}
	has := func(key string) bool { return bytes.Contains(line.Text, []byte(key)) }
	return has(`"log"`) && has(`"stream"`) && has(`"time"`) && unwrapDocker(line) ||
		has(`"MESSAGE"`) && unwrapJournal(line)
}

func unwrapDocker(line *unwrapped) bool {
	var envelope struct {
		Log    *string           `json:"log"`
		Stream string            `json:"stream"`
		Time   time.Time         `json:"time"`
		Attrs  map[string]string `json:"attrs"`
	}
	// An object with any other key is a program's own line.
	decoder := json.NewDecoder(bytes.NewReader(line.Text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&envelope) != nil || len(bytes.TrimSpace(line.Text[decoder.InputOffset():])) > 0 ||
		envelope.Log == nil || envelope.Stream != "stdout" && envelope.Stream != "stderr" {
		return false
	}
	line.Text = append(line.Text[:0], *envelope.Log...)
	line.Output, line.Time, line.Zoned = envelope.Stream, envelope.Time, !envelope.Time.IsZero()
	if bytes.HasSuffix(line.Text, []byte("\n")) {
		line.Text = trimLineEnd(line.Text)
	} else {
		line.partial, line.doubtful = true, len(line.Text) < dockerPiece
	}
	return true
}

func unwrapJournal(line *unwrapped) bool {
	var entry map[string]json.RawMessage
	if json.Unmarshal(line.Text, &entry) != nil ||
		entry["__CURSOR"] == nil && entry["__REALTIME_TIMESTAMP"] == nil && entry["_PID"] == nil {
		return false
	}
	message, ok := journalValue(entry["MESSAGE"])
	if !ok {
		return false
	}
	first := func(keys ...string) string {
		for _, key := range keys {
			if value, ok := journalValue(entry[key]); ok {
				return string(value)
			}
		}
		return ""
	}
	if micros, err := strconv.ParseInt(first("__REALTIME_TIMESTAMP"), 10, 64); err == nil {
		line.Time, line.Zoned = time.UnixMicro(micros), true
	}
	line.Source = first("CONTAINER_NAME", "SYSLOG_IDENTIFIER", "_COMM", "_SYSTEMD_UNIT")
	// The pid of a container's entry is that of the engine.
	if id := first("CONTAINER_ID", "_PID", "SYSLOG_PID"); id != "" {
		line.Source += "[" + id + "]"
	}
	if host := first("_HOSTNAME"); host != "" {
		line.Source = host + " " + line.Source
	}
	line.partial = first("CONTAINER_PARTIAL_MESSAGE") == "true" || first("_LINE_BREAK") == "line-max"
	if line.Text = message; !line.partial {
		line.Text = trimLineEnd(message)
	}
	return true
}

// journalValue reads a field, which is an array if the entry has it several times.
func journalValue(raw json.RawMessage) ([]byte, bool) {
	if text, ok := singleJournalValue(raw); ok {
		return text, true
	}
	var values []json.RawMessage
	if json.Unmarshal(raw, &values) != nil || values == nil {
		return nil, false
	}
	texts := make([][]byte, len(values))
	for i, value := range values {
		var ok bool
		if texts[i], ok = singleJournalValue(value); !ok {
			return nil, false
		}
	}
	return bytes.Join(texts, []byte("\n")), true
}

// singleJournalValue reads a string, or the array of bytes that stands for
// unprintable text. journalctl prints null for a long value unless given --all.
func singleJournalValue(raw json.RawMessage) ([]byte, bool) {
	switch {
	case len(raw) == 0:
		return nil, false
	case raw[0] == '"':
		var text string
		err := json.Unmarshal(raw, &text)
		return []byte(text), err == nil
	case raw[0] == '[':
		var binary []byte
		err := json.Unmarshal(raw, &binary)
		return binary, err == nil
	}
	return raw, isDigit(raw[0])
}
