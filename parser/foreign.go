package parser

import "github.com/fluentbitklog/fluent-bit-klog/internal/scan"

// ParseForeign reads a line in any format but klog's, whatever p.Formats has,
// for what election.Process needs: the time, severity, message, error and pairs.
//
// It asks for less proof than Parse: a keyed line needs no level, and zap's
// console form no time. The entry is Foreign, its Body is the whole line, Debug
// is given as Info, and the keys of the level, time, message and error are in
// Pairs too.
func (p *Parser) ParseForeign(line []byte) (*Entry, bool) {
	if len(line) > maxTextBytes {
		return nil, false
	}
	line = scan.TrimLineEnd(line)
	p.foreign = true
	ok := p.parseNonKlog(line, AllFormats)
	p.foreign = false
	entry := &p.entry
	if !ok || entry.Message == nil {
		return nil, false
	}
	entry.Format, entry.Body = Foreign, p.validUTF8(line)
	if entry.Severity == Debug {
		entry.Severity = Info
	}
	return entry, true
}
