package core

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// WithoutBOM returns text as plain UTF-8. Windows tools mark or widen it, which most parsers trip over.
func WithoutBOM[Text string | []byte](text Text) Text {
	// The decoder replaces what it cannot read, and so does not fail.
	plain, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), []byte(text))
	return Text(plain)
}
