// Package credential finds what looks like a password or a key, so that generated configuration need not hold it.
package credential

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hclgen"
)

var (
	camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// credentialName is matched against a name in lower case, with "_" between its words.
	credentialName = regexp.MustCompile(`(password|passwd|passphrase|secret|token|credentials?|apikey|requirepass|masterauth)\d*(_|$)` +
		`|(^|_)(pass|pw|salt|authorization)\d*$|._(pwd|key|auth)\d*$|(private|access|secret|api)key$`)
	// aboutCredential is the end of a name whose value says something of a credential, and is none.
	aboutCredential = regexp.MustCompile(`_(file|path|dir|url|uri|endpoint|host|port|name|id|type|header|ttl|expiry|expiration|lifetime|timeout|length|size|policy|method)$` +
		`|(public|pub|sort|cache|routing|partition|primary)_key$|proxy_pass$`)
	// notCredential is a flag, a mounted secret's path, or a placeholder that something else fills in.
	notCredential = regexp.MustCompile(`(?i)^(|true|false|yes|no|on|off|none|null|0|1|/run/secrets/\S*|(?-i:\$[A-Z_]+)|\$+\{[^}]*\}|\{\{.*\}\})$`)

	// Each of credentialForms has the credential as its first group.
	credentialForms = []*regexp.Regexp{
		regexp.MustCompile(`://[^\s/:@"]*:([^\s/"]+)@`),
		regexp.MustCompile(`\w:([^\s"]+)@(?:tcp|unix)\(`),
		regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$))`),
		regexp.MustCompile(`(?:Bearer |Basic |hooks\.slack\.com/services/)([\w./+=~-]{16,})`),
		regexp.MustCompile(`\b((?:gh[opsu]_|github_pat_|glpat-|xox[abps]-|[sr]k_live_|sk-|hv[sb]\.)[\w-]{20,}|eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+)`),
		regexp.MustCompile(`(\$(?:apr1|2[aby]|[156])\$[\w./$]{16,})`),
	}
	// Each of introductions has a name as its first group, and ends where the value starts:
	// an assignment in any common syntax, or a flag in a script or a list.
	introductions = []*regexp.Regexp{
		regexp.MustCompile(`([A-Za-z_][\w.-]*)\\?["']?[ \t]*[:=][ \t]*`),
		regexp.MustCompile(`(?:^|[\s"'])--?([\w-]+)(?:"\s*,\s*|[ \t]+)`),
	}
	// introducedValue has one group for each way to quote. Unquoted, it is no structure, reference or other flag.
	introducedValue = regexp.MustCompile(`^(?:\\"(.*?)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|(?:var\.|local\.|//|<<|[-{\[])|([^\s"]+))`)
	flag            = regexp.MustCompile(`^--?([\w.-]+)(=|$)`)
)

// IsName reports whether a variable, label or flag of this name would hold a credential.
func IsName(name string) bool {
	// In a dotted name, such as a label's, the earlier parts are the names of other things.
	if at := strings.LastIndex(strings.TrimSuffix(name, ".key"), "."); at >= 0 {
		name = name[at+1:]
	}
	name = strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(camelHump.ReplaceAllString(name, "${1}_$2")))
	return credentialName.MatchString(name) && !aboutCredential.MatchString(name)
}

// In returns the parts of a value that look like credentials, in order and apart. The name may be empty.
func In(name, value string) []hclgen.Span {
	var spans []hclgen.Span
	add := func(start, end int) {
		if !notCredential.MatchString(value[start:end]) {
			spans = append(spans, hclgen.Span{Start: start, End: end})
		}
	}
	if IsName(name) {
		add(0, len(value))
		return spans
	}
	for _, form := range credentialForms {
		for _, match := range form.FindAllStringSubmatchIndex(value, -1) {
			add(match[2], match[3])
		}
	}
	for _, introduction := range introductions {
		for _, match := range introduction.FindAllStringSubmatchIndex(value, -1) {
			// In Marathon's JSON, "secret" gives a secret's name.
			if IsName(value[match[2]:match[3]]) && !strings.HasPrefix(value[match[2]:], `secret"`) {
				add(valueAfter(value, match[0], match[1]))
			}
		}
	}
	return apart(spans)
}

// valueAfter finds the value that follows an introduction. It is empty if there is none.
func valueAfter(text string, introStart, introEnd int) (start, end int) {
	match := introducedValue.FindStringSubmatchIndex(text[introEnd:])
	for group := 2; group < len(match); group += 2 {
		if match[group] < 0 {
			continue
		}
		start, end = introEnd+match[group], introEnd+match[group+1]
		// A setting that has a line of a file to itself may hold spaces without quotes.
		indent := text[strings.LastIndex(text[:introStart], "\n")+1 : introStart]
		if rest, _, inFile := strings.Cut(text[start:], "\n"); inFile && start == introEnd && strings.TrimSpace(indent) == "" {
			end = start + len(strings.TrimSpace(rest))
		}
	}
	return start, end
}

// InText is In for one of a resource's texts, given the one before it.
func InText(previous, text hclgen.Text) []hclgen.Span {
	switch text.Field {
	case core.FieldName, core.FieldNamespace, core.FieldImage:
		return nil
	case "marathon.secrets", "marathon.env_from_secrets":
		return nil // These point into a secret store.
	case core.FieldEntrypoint, core.FieldCommand, core.FieldHealthCommand:
		return inArgument(previous.Value, text.Value)
	}
	return In(text.Key(), text.Value)
}

// inArgument is In for one of a command's arguments, which a flag may name.
func inArgument(previous, argument string) []hclgen.Span {
	if own := flag.FindStringSubmatch(argument); own != nil {
		if spans := In(own[1], argument[len(own[0]):]); IsName(own[1]) && len(spans) > 0 {
			return []hclgen.Span{{Start: len(own[0]), End: len(argument)}}
		}
	} else if before := flag.FindStringSubmatch(previous); before != nil && before[2] == "" {
		return In(before[1], argument)
	}
	return In("", argument)
}

// apart sorts spans, and joins those that touch.
func apart(spans []hclgen.Span) (joined []hclgen.Span) {
	slices.SortFunc(spans, func(a, b hclgen.Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// Redact keeps credentials out of a message that may quote a setting.
func Redact(message string) string {
	for _, span := range slices.Backward(In("", message)) {
		message = message[:span.Start] + "(sensitive)" + message[span.End:]
	}
	return message
}
