package stream

import (
	"crypto/sha256"
	"encoding/binary"
)

// maxKeyBytes is the length beyond which a key is kept as its hash.
const maxKeyBytes = 512

// AppendKey appends a stream's key: its tag, and the values of stream_keys that
// are not nil. Each value has its position and length before it, so that
// different streams cannot agree. State files hold these bytes.
func AppendKey(dst, tag []byte, values [][]byte) []byte {
	start := len(dst)
	dst = append(dst, tag...)
	for i, value := range values {
		if value != nil {
			dst = append(binary.AppendUvarint(append(dst, 0, byte(i)), uint64(len(value))), value...)
		}
	}
	if len(dst)-start > maxKeyBytes {
		sum := sha256.Sum256(dst[start:])
		return append(dst[:start], sum[:]...)
	}
	return dst
}
