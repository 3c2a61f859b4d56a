package clitest

import (
	"strings"
	"testing"
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ExpectContains fails the test for each part that text lacks.
func ExpectContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			// A trace log can have megabytes.
			t.Errorf("%q is missing from:\n%.20000s", part, text)
		}
	}
}

// ExpectMentions is [ExpectContains] for a text that is wrapped or padded: each run of its white space counts as one space.
func ExpectMentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	ExpectContains(t, strings.Join(strings.Fields(text), " "), parts...)
}
