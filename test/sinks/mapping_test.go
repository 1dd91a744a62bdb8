//go:build sinks

package sinks

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fluentbitklog/fluent-bit-klog/test/fluentbit"
)

// wideCharacter has three bytes, so a limit in characters is not one in bytes.
const wideCharacter = "界"

// awkwardContainers returns a log made to grow or break a mapping. Half of its
// long values repeat wide.
func awkwardContainers(wide string) []container {
	const head = `E1225 12:00:00.000000       1 main.go:1] `
	var log []string
	for first := 0; first < 5000; first += 50 {
		line := head + `"Many keys"`
		for key := first; key < first+50; key++ {
			line += fmt.Sprintf(" key%d=%d", key, key)
		}
		log = append(log, line)
	}
	for _, value := range []string{`1`, `1.5`, `true`, `"text"`, `"2026-12-25"`, `{"a":1}`, `[1,"a"]`, `null`, `""`} {
		log = append(log, head+`"Changing type" shape=`+value+` shape.inner=1 _id=1`,
			`{"ts":1798200000000.5,"caller":"main.go:1","msg":"Changing type","v":0,"shape":`+value+`,"":1,".":2}`)
	}
	for _, big := range []string{strings.Repeat("x", 100_000), strings.Repeat(wide, 34_000)} {
		log = append(log, head+big, head+`"Big value" big="`+big+`"`, head+`"Big error" err="`+big+`" logger="`+big+`"`, head+`"Big key" `+big+`="1"`)
	}
	log = append(log,
		`{"ts":99999999999999,"caller":"main.go:99999999999","msg":"Far future","v":99999999999}`,
		`{"level":"error","error":{"kind":"timeout"},"logger":{"name":"db"},"message":{"text":"a"},"severity":3}`,
		head+"Equal lines at one time", head+"Equal lines at one time",
	)
	return []container{{"kube-system", "awkward", "awkward", "0", log}}
}

// Records of other programs, whose JSON lines were merged into the record.
var otherPrograms = []string{
	`{"error":{"kind":"timeout","code":504},"logger":{"name":"db"},"source":{"ip":"192.0.2.1"}}`,
	`{"error":"timeout","logger":"db","source":"cache"}`,
}

func testAwkwardRecords(t *testing.T, store openSearch) {
	awkward := documents(t, awkwardContainers(wideCharacter), nil)
	store.reset(t)
	if rejections := store.index(t, "klog-test", slices.Concat(otherPrograms, awkward, otherPrograms)); len(rejections) > 0 {
		t.Errorf("rejected: %q", rejections)
	}
	checkAwkward(t, store)

	// A shared index maps other programs' keys, which must not meet ours.
	template := read(t, fluentbit.Repo(t, "deploy/index-templates/opensearch.json"))
	store.call(t, http.MethodPut, "/_index_template/shared", strings.NewReplacer(`"klog-*"`, `"shared"`, `"dynamic": false`, `"dynamic": true`).Replace(template))
	if rejections := store.index(t, "shared", slices.Concat(otherPrograms[:1], awkward)); len(rejections) > 0 {
		t.Errorf("rejected by a shared index: %q", rejections)
	}

	rejections := store.index(t, "no-template", awkward[:100])
	if len(rejections) == 0 {
		t.Error("an index with no template took 5,000 keys, so the records prove nothing")
	}
	t.Logf("with no template, %d of 100 records of 50 new keys each were rejected", len(rejections))
}

type mapping struct {
	Type       string
	Properties map[string]mapping
}

func templateMapping(t *testing.T, store string) mapping {
	t.Helper()
	type template struct{ Template struct{ Mappings mapping } }
	return decode[template](t, read(t, fluentbit.Repo(t, "deploy/index-templates/"+store+".json"))).Template.Mappings
}

// checkAwkward checks that the mapping is still the template's, and the pairs can be found.
func checkAwkward(t *testing.T, store openSearch) {
	t.Helper()
	want := templateMapping(t, "opensearch")
	for index, got := range decode[map[string]struct{ Mappings mapping }](t, store.call(t, http.MethodGet, "/klog-*/_mapping", "")) {
		if diff := cmp.Diff(want, got.Mappings); diff != "" {
			t.Errorf("the mapping of %s changed (-want +got):\n%s", index, diff)
		}
	}
	for query, want := range map[string]int{
		`{"term": {"klog_fields.key4999": "4999"}}`:   1,
		`{"term": {"klog_fields.shape": "1.5"}}`:      2,
		`{"term": {"klog_fields.shape": "text"}}`:     2,
		`{"term": {"message.keyword": "Big value"}}`:  2,
		`{"term": {"message.keyword": "Far future"}}`: 1,
	} {
		if got := len(store.search(t, `{"_source": false, "query": `+query+`}`).Hits.Hits); got != want {
			t.Errorf("%s has %d hits, want %d", query, got, want)
		}
	}
}

// Elasticsearch is not run, so its template is held to the one that is.
func TestTemplatesDifferOnlyInTheMapType(t *testing.T) {
	elasticsearch := read(t, fluentbit.Repo(t, "deploy/index-templates/elasticsearch.json"))
	// Lucene takes 32,766 bytes in a term: 8,191 characters of three bytes, and the key.
	got := strings.ReplaceAll(elasticsearch, `"flattened", "ignore_above": 8191`, `"flat_object"`)
	if diff := cmp.Diff(read(t, fluentbit.Repo(t, "deploy/index-templates/opensearch.json")), got); diff != "" {
		t.Errorf("(-opensearch +elasticsearch):\n%s", diff)
	}
}

// The template maps nothing by itself, so a field that it lacks could not be searched.
func TestTemplateHasEveryField(t *testing.T) {
	names := map[string]bool{}
	for _, document := range documents(t, append(controlPlane(t), awkwardContainers(wideCharacter)...), kubeletLines(t)) {
		for name := range decode[map[string]json.RawMessage](t, document) {
			names[name] = true
		}
	}
	mapped := templateMapping(t, "opensearch").Properties
	for name := range names {
		if _, ok := mapped[name]; !ok {
			t.Errorf("the template lacks %s", name)
		}
	}
}
