package conformance

import (
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

func badInputCases() []testCase {
	return []testCase{
		{name: "FailsValidateAtTheAttribute", run: badValuesFailValidate},
		{name: "WhatTheBackendLacksFailsValidate", run: lackingAttributesFailValidate},
	}
}

// mistake is a body, the line of it that is wrong, and a pattern for what the error must say.
type mistake struct {
	body       body
	line, says string
}

func badValuesFailValidate(f *fixture) {
	f.expectRefused([]mistake{
		{body{"port.container": "70000"}, "container = 70000", "65535"},
		{body{"port.container": "80", "port.host": "70000"}, "host = 70000", "65535"},
		{body{"port.container": "80", "port.host": "8080", "port#2.container": "81", "port#2.host": `"8080"`}, `host = "8080"`, "8080"},
		{body{"name": `"no spaces"`}, `name = "no spaces"`, "must be"},
		{body{"namespace": `"no spaces"`}, `namespace = "no spaces"`, "must be"},
		{body{"image": `"not an image"`}, `image = "not an image"`, "not an image"},
		{body{"resources.memory": `"lots"`}, `memory = "lots"`, "lots"},
		{body{"resources.memory": "512"}, "memory = 512", "unit"},
		{body{"resources.cpus": "1000"}, "cpus = 1000", "cores"},
		{httpPort.with(body{"health.http": `"/"`, "health.port": `"admin"`}), `port = "admin"`, "admin"},
		{httpPort.with(body{"health.http": `"/a\nb"`}), `http = "/a\nb"`, "path"},
		{body{"shell": `"true"`, "command": `["true"]`}, `shell = "true"`, "command"},
		{body{"resources.memroy": `"1g"`}, `memroy = "1g"`, "memroy"},
	})
}

// lackingAttributesFailValidate also keeps a harness from escaping cases by claiming to lack something.
func lackingAttributesFailValidate(f *fixture) {
	var mistakes []mistake
	for _, key := range f.traits.Lacks {
		block, attribute, _ := strings.Cut(key, ".")
		b := body{verbatim: fmt.Sprintf("%s {\n%s = null\n}", block, attribute)}
		mistakes = append(mistakes, mistake{b, attribute + " = null", "unsupported argument"})
	}
	f.expectRefused(mistakes)
}

// expectRefused validates all the mistakes at once, each in a file of its own, beside a body that has none.
func (f *fixture) expectRefused(mistakes []mistake) {
	f.t.Helper()
	name := func(i int) string { return fmt.Sprint("mistake", i) }
	f.write(httpPort)
	for i, m := range mistakes {
		f.WriteFile(name(i)+".tf", f.minimal().with(m.body).fitted(f.traits).resource(f.traits.ResourceType, name(i)))
	}
	found := map[string][]string{}
	for _, d := range f.Validate() {
		if d.Severity != tfjson.DiagnosticSeverityError || d.Range == nil || d.Snippet == nil || d.Range.Filename == "main.tf" {
			f.t.Fatalf("unexpected %s: %s: %s", d.Severity, d.Summary, d.Detail)
		}
		found[d.Range.Filename] = append(found[d.Range.Filename], strings.TrimSpace(d.Snippet.Code)+"\n"+d.Summary+": "+d.Detail)
	}
	for i, m := range mistakes {
		errors := found[name(i)+".tf"]
		at := slices.IndexFunc(errors, func(text string) bool { return strings.HasPrefix(text, m.line+"\n") })
		if at < 0 {
			f.t.Errorf("want an error at `%s`, got %q", m.line, errors)
			continue
		}
		f.expectMatch(strings.TrimPrefix(errors[at], m.line), m.says)
	}
}
