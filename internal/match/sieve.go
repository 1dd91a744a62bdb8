package match

import (
	"github.com/fluentbitklog/fluent-bit-klog/internal/scan"
	"github.com/fluentbitklog/fluent-bit-klog/parser"
)

// sieve marks the places of all rules in the Sifted indexes.
// It changes only while packages are initialised.
var sieve tables

// Sifted makes IsOrdinary answer for an index too. Call it only to initialise a package's variable.
func Sifted[T any](index *Index[T]) *Index[T] {
	for _, list := range index.lists {
		for _, r := range list {
			*positionFor(&sieve, &r) = 1
		}
	}
	return index
}

// IsOrdinary is true only of an entry that no Sifted index has a rule for. It is
// true of most, and takes one look where each index would take its own.
func IsOrdinary(entry *parser.Entry) bool {
	text := entry.Message
	return !isShortOrPadded(text) && sieve.byLongText(text)|sieve.byAnyText(scan.Word(text))|sieve.byFileName(entry.File) == 0
}
