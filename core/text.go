package core

import (
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// WithoutBOM returns text as plain UTF-8. Windows tools mark or widen it, which most parsers trip over.
func WithoutBOM[Text string | []byte](text Text) Text {
	// The decoder replaces what it cannot read, and so does not fail.
	plain, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), []byte(text))
	return Text(plain)
}

// IsText reports whether bytes survive as a Terraform string, which is normalised Unicode.
func IsText(data []byte) bool {
	return utf8.Valid(data) && norm.NFC.IsNormal(data) && !slices.Contains(data, 0)
}
