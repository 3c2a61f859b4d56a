package core

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// WithoutBOM returns text as plain UTF-8. Windows tools mark or widen it, which most parsers trip over.
func WithoutBOM(text []byte) []byte {
	// The decoder replaces what it cannot read, and so does not fail.
	plain, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return plain
}
