// Package credential finds what looks like a password or a key, so that generated configuration need not hold it.
package credential

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Span is the part of a text from the byte Start up to End.
type Span struct{ Start, End int }

// pattern is compiled on first use, as the provider does no work at start-up.
type pattern func() *regexp.Regexp

func lazily(text string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	camelHump = lazily(`([a-z0-9])([A-Z])`)
	// credentialName is matched against a name in lower case, with "_" between its words.
	credentialName = lazily(`(password|passwd|passphrase|secret|token|credentials?|apikey|requirepass|masterauth|erlang_cookie)\d*(_|$)` +
		`|(^|_)(pass|pw|salt|authorization)\d*$|._(pwd|key|auth)\d*$|(private|access|secret|api)key$`)
	// aboutCredential is the end of a name whose value says something of a credential, and is none.
	aboutCredential = lazily(`_(file|path|dir|url|uri|endpoint|host|port|name|id|type|header|ttl|expiry|expiration|lifetime|timeout|length|size|policy|method)$` +
		`|(public|pub|sort|cache|routing|partition|primary)_key$|proxy_pass$`)
	// notCredential is a flag, a mounted secret's path, or a placeholder that something else fills in.
	notCredential = lazily(`(?i)^(|true|false|yes|no|on|off|none|null|0|1|/run/secrets/\S*|(?-i:\$[A-Z_]+)|\$+\{[^}]*\}|\{\{.*\}\})$`)

	// Each of credentialForms has the credential as its first group.
	credentialForms = []pattern{
		lazily(`://[^\s/:@"]*:([^\s/"]+)@`),
		lazily(`://([\w-]{32,})@`),
		lazily(`\w:([^\s"]+)@(?:tcp|unix)\(`),
		lazily(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$))`),
		lazily(`(?:Bearer |Basic |hooks\.slack\.com/services/)([\w./+=~-]{16,})`),
		lazily(`\b((?:gh[opsu]_|github_pat_|glpat-|xox[abps]-|[sr]k_live_|sk-|hv[sb]\.)[\w-]{20,}|eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+)`),
		lazily(`(\$(?:apr1|2[aby]|[156])\$[\w./$]{16,})`),
	}
	// clientOptions are forms too: the short options that take a password, which only their program tells from others.
	clientOptions = []pattern{
		lazily(`\b(?:mysql|mariadb)[a-z-]* (?:[^\n&|;]*? )?-p["']?([^\s"'$\\][^\s"';]*)`),
		lazily(`\b(?:redis|valkey)-cli (?:[^\n&|;]*? )?-a ["']?([^\s"'$\\][^\s"';]*)`),
		lazily(`\bcurl (?:[^\n&|;]*? )?(?:-u|--user) ?["']?[^\s"':]*:([^\s"'$\\][^\s"';]*)`),
	}
	// Each of introductions has a name as its first group, and ends where the value starts:
	// an assignment in any common syntax, or a flag in a script or a list.
	introductions = []pattern{
		lazily(`([A-Za-z_][\w.-]*)\\?["']?[ \t]*[:=][ \t]*`),
		lazily(`(?:^|[\s"'])--?([\w-]+)(?:"\s*,\s*|[ \t]+)`),
	}
	// introducedValue has one group for each way to quote. Unquoted, it is no structure, reference or other flag.
	introducedValue = lazily(`^(?:\\"(.*?)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|(?:var\.|local\.|//|<<|[-{\[])|([^\s"]+))`)
	flag            = lazily(`^--?([\w.-]+)(=|$)`)
)

// IsName reports whether a variable, label or flag of this name would hold a credential.
func IsName(name string) bool {
	// In a dotted name, such as a label's, the earlier parts are the names of other things.
	if at := strings.LastIndex(strings.TrimSuffix(name, ".key"), "."); at >= 0 {
		name = name[at+1:]
	}
	name = strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(camelHump().ReplaceAllString(name, "${1}_$2")))
	return credentialName().MatchString(name) && !aboutCredential().MatchString(name)
}

// In returns the parts of a value that look like credentials, in order and apart. The name may be empty.
func In(name, value string) []Span {
	var spans []Span
	add := func(start, end int) {
		if !notCredential().MatchString(value[start:end]) {
			spans = append(spans, Span{Start: start, End: end})
		}
	}
	if IsName(name) {
		add(0, len(value))
		return spans
	}
	for _, form := range slices.Concat(credentialForms, clientOptions) {
		for _, match := range form().FindAllStringSubmatchIndex(value, -1) {
			add(match[2], match[3])
		}
	}
	for _, introduction := range introductions {
		for _, match := range introduction().FindAllStringSubmatchIndex(value, -1) {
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
	match := introducedValue().FindStringSubmatchIndex(text[introEnd:])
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

// InArgument is In for one of a command's arguments, which a flag may name.
func InArgument(previous, argument string) []Span {
	if own := flag().FindStringSubmatch(argument); own != nil {
		if spans := In(own[1], argument[len(own[0]):]); IsName(own[1]) && len(spans) > 0 {
			return []Span{{Start: len(own[0]), End: len(argument)}}
		}
	} else if before := flag().FindStringSubmatch(previous); before != nil && before[2] == "" {
		return In(before[1], argument)
	}
	return In("", argument)
}

// inCommand is InArgument with the options that only the command's program gives a meaning.
func inCommand(program, previous, argument string) []Span {
	if spans := InArgument(previous, argument); len(spans) > 0 {
		return spans
	}
	before := program + " " + previous + " "
	for _, option := range clientOptions {
		if match := option().FindStringSubmatchIndex(before + argument); match != nil && match[2] >= len(before) {
			return []Span{{Start: match[2] - len(before), End: len(argument)}}
		}
	}
	return nil
}

// apart sorts spans, and joins those that touch.
func apart(spans []Span) (joined []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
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
