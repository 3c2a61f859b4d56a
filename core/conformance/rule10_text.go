package conformance

import (
	"fmt"
	"net/url"

	"github.com/kballard/go-shellquote"
)

// Rule 10: users' text stays text.
func textCases() []testCase {
	return []testCase{
		{name: "LabelsAndShellStayText", run: labelsAndShellStayText},
		{name: "HealthPathStaysText", run: healthPathStaysText},
	}
}

// awkward means something to a shell, to HCL, and to Nomad's and Swarm's placeholders.
const awkward = "it's\"q\"$(id)`id`;${NOMAD_JOB_NAME}${HOME}{{.Task.Slot}}é日本"

// servingFile is a script that serves one file, and nothing else.
func servingFile(name, content string) string {
	return fmt.Sprintf("mkdir /tmp/www && cd /tmp/www && printf %%s %s >%s && exec httpd -f -p 80", shellquote.Join(content), shellquote.Join(name))
}

func labelsAndShellStayText(f *fixture) {
	text := awkward + " %{if} \\n\nsecond line"
	script := servingFile("index.html", text)
	held := f.deploy(httpPort, body{"labels": "{ note = " + quote(text) + " }", "shell": quote(script)})
	expect(f, "label", held.Labels["note"], text)
	if f.traits.Simulated {
		expect(f, "process", held.Process, []string{"/bin/sh", "-c", script})
	} else {
		f.expectAnswers("http", text)
	}
	f.ExpectEmptyPlan()

	adopter := f.elsewhere()
	adopter.adopt(f.importID())
	expect[any](f, "imported labels", adopter.state().Attributes["labels"], map[string]any{"note": text})
}

// healthPathStaysText passes its check only if the server is asked for exactly that file.
func healthPathStaysText(f *fixture) {
	held := f.deploy(httpPort, quickCheck, body{"health.http": quote("/" + awkward), "shell": quote(servingFile(awkward, "found"))})
	if f.traits.Simulated {
		probe, err := url.PathUnescape(held.Health.Probe)
		f.must(err)
		f.expectMentions(probe, "/"+awkward)
	}
	f.ExpectEmptyPlan()
	f.elsewhere().adopt(f.importID())
}
