package record

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"
)

// WriteJSON writes the record as one line. It does not build the line in
// memory, as encoding/json would: the text may be of any length.
func (r *Record) WriteJSON(out *bufio.Writer) error {
	object := jsonObject{out: out}
	err := r.eachField(func(name []byte) error {
		object.key(name)
		if r.line.Rest != nil && string(name) == r.textKey {
			return errors.Join(r.decoder.Skip(), writeLongString(out, io.MultiReader(bytes.NewReader(r.line.Text), r.line.Rest)))
		}
		return r.writeValue(out)
	})
	if err != nil {
		return err
	}
	object.end()
	return out.WriteByte('\n') // reports the writer's first error
}

func (r *Record) writeValue(out *bufio.Writer) error {
	if r.atMap() {
		object := jsonObject{out: out}
		defer object.end()
		return r.eachKey(func(key []byte) error {
			object.key(key)
			return r.writeValue(out)
		})
	}
	value, isString, err := r.scalar()
	if isString {
		writeString(out, value)
	} else {
		_, _ = out.Write(value)
	}
	return err
}

type jsonObject struct {
	out   *bufio.Writer
	begun bool
}

func (o *jsonObject) key(name []byte) {
	if o.begun {
		_ = o.out.WriteByte(',')
	} else {
		_ = o.out.WriteByte('{')
	}
	o.begun = true
	writeString(o.out, name)
	_ = o.out.WriteByte(':')
}

func (o *jsonObject) end() {
	if !o.begun {
		_ = o.out.WriteByte('{')
	}
	_ = o.out.WriteByte('}')
}

func writeString(out *bufio.Writer, text []byte) {
	_ = out.WriteByte('"')
	writeEscaped(out, text)
	_ = out.WriteByte('"')
}

func writeLongString(out *bufio.Writer, text io.Reader) error {
	_ = out.WriteByte('"')
	pieces := bufio.NewScanner(text)
	pieces.Buffer(make([]byte, bufio.MaxScanTokenSize), 0)
	pieces.Split(wholeRunes)
	for pieces.Scan() {
		writeEscaped(out, pieces.Bytes())
	}
	_ = out.WriteByte('"')
	return pieces.Err()
}

// wholeRunes is a bufio.SplitFunc that never cuts inside a character.
func wholeRunes(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	for i := max(0, end-utf8.UTFMax+1); i < end && !atEOF; i++ {
		if !utf8.FullRune(data[i:]) {
			end = i
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// escapes has the JSON spelling of each ASCII character that needs one.
var escapes = func() (escapes [utf8.RuneSelf]string) {
	const hex = "0123456789abcdef"
	for b := range byte(' ') {
		escapes[b] = `\u00` + string([]byte{hex[b>>4], hex[b&15]})
	}
	escapes['"'], escapes['\\'], escapes['\n'], escapes['\r'], escapes['\t'] = `\"`, `\\`, `\n`, `\r`, `\t`
	escapes[0x7f] = `\u007f`
	return escapes
}()

func writeEscaped(out *bufio.Writer, text []byte) {
	written := 0
	for i := 0; i < len(text); {
		b := text[i]
		if b >= ' ' && b < 0x7f && b != '"' && b != '\\' {
			i++
			continue
		}
		escaped, size := "", 1
		if b < utf8.RuneSelf {
			escaped = escapes[b]
		} else {
			escaped, size = escapeRune(text[i:])
		}
		if escaped != "" {
			_, _ = out.Write(text[written:i])
			_, _ = out.WriteString(escaped)
			written = i + size
		}
		i += size
	}
	_, _ = out.Write(text[written:])
}

// escapeRune replaces an invalid byte, and escapes what some readers take for a line end.
func escapeRune(text []byte) (escaped string, size int) {
	r, size := utf8.DecodeRune(text)
	switch {
	case r == utf8.RuneError && size == 1:
		return "\ufffd", size
	case r == '\u0085':
		return `\u0085`, size
	case r == '\u2028':
		return `\u2028`, size
	case r == '\u2029':
		return `\u2029`, size
	}
	return "", size
}
