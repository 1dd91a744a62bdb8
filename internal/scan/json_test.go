package scan

import (
	"slices"
	"strings"
	"testing"
)

// FuzzNextPlain checks that the fast path never changes what an object is read as.
func FuzzNextPlain(f *testing.F) {
	f.Add(`"a":"b","a longer key":"a longer value","c":"\"","d\\":"e", "f":1,"":""}`)
	f.Add(`"a":"b""c":"d"}`)
	f.Add(`"a":"cut`)
	f.Fuzz(func(t *testing.T, rest string) {
		read := func(tryPlain bool) (members []string, complete bool) {
			o := Object{Text: []byte("{" + rest)}
			for m := new(Member); ; {
				if tryPlain {
					if key, value, ok := o.NextPlain(); ok {
						members = append(members, `"`+string(key)+`":"`+string(value)+`"`)
						continue
					}
				}
				if !o.Next(m) {
					return members, o.Complete()
				}
				members = append(members, string(m.Key)+":"+string(m.Value))
			}
		}
		want, wantComplete := read(false)
		if got, complete := read(true); !slices.Equal(got, want) || complete != wantComplete {
			t.Errorf("got %s, %t; want %s, %t", strings.Join(got, ","), complete, strings.Join(want, ","), wantComplete)
		}
	})
}
