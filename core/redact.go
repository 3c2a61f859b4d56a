package core

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// secrets are the texts that no error may show.
type secrets []string

// secretsOf collects what workloads, as written, keep secret. Each line of a
// value counts by itself, as a log may show only some of them.
func secretsOf(workloads ...Workload) (all secrets) {
	add := func(value string) {
		const shortestTelling = 4
		lines := strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
		for _, line := range lines {
			if line = strings.TrimSpace(line); len(line) >= shortestTelling || len(lines) == 1 && line != "" {
				all = append(all, spellings(line)...)
			}
		}
	}
	for _, w := range workloads {
		for _, value := range Merged(w.SecretEnv, w.SecretEnvWO) {
			add(value)
		}
		for _, name := range w.SecretNames {
			add(w.Env[name])
		}
		for _, file := range w.Files {
			if file.isSecret() {
				add(string(file.bytes()))
			}
		}
	}
	// Where one secret starts another, the longer has to match first.
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return all
}

// secretTexts hides texts just as a workload's secret variables are hidden.
func secretTexts(texts []string) secrets {
	variables := map[string]string{}
	for i, text := range texts {
		variables[strconv.Itoa(i)] = text
	}
	return secretsOf(Workload{SecretEnv: variables})
}

// spellings adds the forms that a text has between quotes, also inside a URL, which is how errors and logs tend to repeat it.
func spellings(text string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	encoded, _ := json.Marshal(text) // Strings always encode.
	inJSON := unquoted(string(encoded))
	return slices.Compact([]string{text, unquoted(strconv.Quote(text)), inJSON, url.QueryEscape(inJSON)})
}

func (s secrets) redact(text string) string {
	pairs := make([]string, 0, 2*len(s))
	for _, secret := range s {
		pairs = append(pairs, secret, "(sensitive)")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }

// Redact keeps texts out of an error that are secret for a reason that no schema tells.
func Redact(err error, texts ...string) error { return secretTexts(texts).redactError(err) }

// redactError keeps secrets out of an error's text, and keeps its kind.
func (s secrets) redactError(err error) error {
	if err == nil || len(s) == 0 {
		return err
	}
	return redactedError{s.redact(err.Error()), err}
}
