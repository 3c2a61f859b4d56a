package clitest

import (
	"crypto/rand"
	"strings"
)

// UniqueName returns a name that no other test in the lab has, and that every backend takes.
func UniqueName(prefix string) string { return prefix + strings.ToLower(rand.Text()[:10]) }

// FromWindows returns text as Notepad may save it.
func FromWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
