package export

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fluentbitklog/fluent-bit-klog/internal/field"
)

// table is the layout of a CSV file of Kibana or Grafana.
type table struct {
	comma rune
	// columns are the header's names. One that is passed over is empty.
	columns    []string
	headerRows int
}

var columnName = regexp.MustCompile(`^[\w@./ -]{0,200}$`)

// readHeader recognises a row of names, one of which is that of a line's text or state.
func readHeader(input *bufio.Reader) (t table, ok bool) {
	row := firstRow(input)
	if t.headerRows = 1; len(row) == len("sep=,") && strings.HasPrefix(row, "sep=") { // Grafana's hint for Excel
		row, t.headerRows = firstRow(input), 2
	}
	for _, t.comma = range ",;\t" {
		header := csv.NewReader(strings.NewReader(row))
		header.Comma = t.comma
		t.columns, _ = header.Read() // a row that is no CSV has no columns
		if len(t.columns) < 2 && !strings.HasPrefix(row, `"`) || slices.ContainsFunc(t.columns, func(name string) bool { return !columnName.MatchString(name) }) {
			continue
		}
		for i, name := range t.columns {
			t.columns[i] = flatKey(strings.TrimSpace(name))
		}
		if slices.ContainsFunc(t.columns, func(name string) bool { return isTextKey(name) || isStateKey(name) || name == "_source" }) {
			t.dropIncompleteElection()
			return t, true
		}
	}
	return t, false
}

func firstRow(input *bufio.Reader) string {
	var row []byte
	for c := firstNonBlank(input); c != 0; {
		var err error
		if c, err = input.ReadByte(); err != nil || c == '\n' || c == '\r' {
			break
		}
		row = append(row, c)
	}
	return string(row)
}

// dropIncompleteElection prefers the lines themselves to a choice of columns that leaves out the changes of state.
func (t *table) dropIncompleteElection() {
	lacks := func(id field.ID) bool {
		return !slices.ContainsFunc(t.columns, func(name string) bool { return strings.HasSuffix(name, id.String()) })
	}
	hasLines := slices.ContainsFunc(t.columns, func(name string) bool { return slices.Contains(originalKeys, name) || slices.Contains(lineKeys, name) })
	if hasLines && slices.ContainsFunc([]field.ID{field.State, field.Lease, field.Event, field.ChangedFrom}, lacks) {
		for i, name := range t.columns {
			if strings.Contains(name, "leader_") {
				t.columns[i] = ""
			}
		}
	}
}

func (r *Reader) readCSV(input io.Reader, t table) error {
	ahead := &window{input: input}
	rows := csv.NewReader(ahead)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = t.comma, -1, true
	var object []byte
	for number := 1; ; number++ {
		cells, err := rows.Read()
		ahead.lineAt(rows.InputOffset())
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case number <= t.headerRows:
			continue
		case err != nil:
			return fmt.Errorf("CSV: %w", err)
		}
		line, _ := rows.FieldPos(0)
		if len(cells) > len(t.columns) && strings.Join(cells[len(t.columns):], "") != "" {
			return fmt.Errorf("CSV: line %d has %d cells under %d names", line, len(cells), len(t.columns))
		}
		object = append(object[:0], '{')
		for i, cell := range cells {
			if cell != "" && cell != "-" && t.columns[i] != "" { // "-" is Kibana's for a field that is absent
				object = strconv.AppendQuote(appendMember(object, t.columns[i]), cell)
			}
		}
		if object = append(object, '}'); len(object) > len("{}") {
			if err := r.hold(r.decoder.decode(object), object, line); err != nil {
				return err
			}
		}
	}
}
