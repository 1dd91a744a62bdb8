package parser

import "bytes"

func isDigit(c byte) bool { return c-'0' <= 9 }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func skipSpaces(text []byte, i int) int {
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

func skipDigits(text []byte, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

// maxDigits is the longest number that cannot overflow.
const maxDigits = 18

func parseDigits(digits []byte) (n int64, ok bool) {
	if len(digits) == 0 || len(digits) > maxDigits {
		return 0, false
	}
	for _, c := range digits {
		if !isDigit(c) {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return n, true
}

// trimLineEnd removes one final LF or CRLF, or the CR that is left where
// CRLF text was split at LF.
func trimLineEnd(text []byte) []byte {
	if n := len(text); n > 0 && text[n-1] == '\n' {
		text = text[:n-1]
	}
	if n := len(text); n > 0 && text[n-1] == '\r' {
		text = text[:n-1]
	}
	return text
}

// trimMessageEnd removes the line end that printf-style calls leave in a
// message that is then quoted.
func trimMessageEnd(message []byte) []byte {
	if hasSuffix(message, "\n") {
		return trimLineEnd(message)
	}
	return message
}

// quotedEnd returns the index after the string that opens at text[start],
// or -1 if it is never closed.
func quotedEnd(text []byte, start int) int {
	for i := start + 1; ; i++ {
		distance := bytes.IndexByte(text[i:], '"')
		if distance < 0 {
			return -1
		}
		i += distance
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

// bracketsEnd returns the index after the bracket that matches text[start],
// or -1. With skipStrings, brackets inside quoted strings do not count.
func bracketsEnd(text []byte, start int, skipStrings bool) int {
	opener, closer, depth := text[start], byte('}'), 0
	if opener == '[' {
		closer = ']'
	}
	for i := start; i < len(text); i++ {
		switch text[i] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i + 1
			}
		case '"':
			if skipStrings && mayPrecedeString(text[i-1]) {
				if i = quotedEnd(text, i) - 1; i < 0 {
					return -1
				}
			}
		}
	}
	return -1
}

// mayPrecedeString tells a string in JSON from a stray quote in %+v output.
func mayPrecedeString(c byte) bool {
	switch c {
	case '{', '[', ',', ':', ' ', '\t', '\n', '\r':
		return true
	}
	return false
}
