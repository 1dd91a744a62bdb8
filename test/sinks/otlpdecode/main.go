// Otlpdecode reads the files named, each the body of one OTLP request, with the
// OpenTelemetry Collector's decoder, and prints a JSON object for each log record.
package main

import (
	"encoding/json"
	"log"
	"os"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
)

type record struct {
	Time           time.Time
	Body           value
	SeverityText   string
	SeverityNumber plog.SeverityNumber
	Attributes     map[string]value
}

// A value has OTLP's name for its type, such as Str, Int or Map. A map's text is JSON.
type value struct{ Type, Text string }

func valueOf(v pcommon.Value) value { return value{v.Type().String(), v.AsString()} }

func recordOf(r plog.LogRecord) record {
	attributes := map[string]value{}
	for key, v := range r.Attributes().All() {
		attributes[key] = valueOf(v)
	}
	return record{r.Timestamp().AsTime(), valueOf(r.Body()), r.SeverityText(), r.SeverityNumber(), attributes}
}

func decode(path string, out *json.Encoder) error {
	body, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	request := plogotlp.NewExportRequest()
	if err := request.UnmarshalProto(body); err != nil {
		return err
	}
	for _, resource := range request.Logs().ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, r := range scope.LogRecords().All() {
				if err := out.Encode(recordOf(r)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func main() {
	out := json.NewEncoder(os.Stdout)
	for _, path := range os.Args[1:] {
		if err := decode(path, out); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
}
