package core

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func TestDocumentsAreComparedByMeaning(t *testing.T) {
	rules := &FieldRules{
		Ignored: MatchPaths(`version`), Literal: MatchPaths(`apps\.env\..*`), Marked: MatchPaths(`schedule`), Unordered: MatchPaths(`tags`),
		Filled: []Filled{{At: MatchPaths(`apps`), Members: []string{"kind"}, Value: regexp.MustCompile(`^proxy$`)}},
		Keys:   map[string]string{"apps": "id"}, Ceded: map[string]string{"count": "scaling.on"},
		Restarts: MatchPaths(`apps\.env\b.*`), Replaces: MatchPaths(`schedule`),
	}
	fields := func(text string) Fields {
		var tree Tree
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&tree); err != nil {
			t.Fatal(err)
		}
		return view{FieldRules: rules}.fields(tree)
	}
	for _, c := range []struct{ from, to, want string }{
		{`{"version": 1, "a": null, "b": 0, "c": [], "d": 1.0}`, `{"version": 2, "d": 1}`, ""},
		{`{"tags": ["a", "b"]}`, `{"tags": ["b", "a"]}`, ""},
		{`{"args": ["a", "b"]}`, `{"args": ["b", "a"]}`, "args[0] live, args[1] live"},
		{`{"apps": [{"id": "a"}, {"id": "b"}]}`, `{"apps": [{"id": "b"}, {"id": "x", "kind": "proxy"}, {"id": "a"}]}`, ""},
		{`{"apps": [{"id": "a] b"}]}`, `{"apps": [{"id": "a] b", "env": {"EMPTY": ""}}]}`, `apps["a] b"].env.EMPTY restart`},
		{`{"apps": [{"id": "a"}]}`, `{"apps": [{"id": "a"}, {"id": "a"}]}`, "apps[a#2].id live"},
		{`{"count": 1, "scaling": {"on": true}}`, `{"count": 2, "scaling": {"on": true}}`, ""},
		{`{"count": 1, "scaling": {"on": false}}`, `{"count": 2}`, "count live"},
		{`{}`, `{"schedule": {}}`, "schedule replace"},
	} {
		var got []string
		for _, change := range rules.Diff(fields(c.from), fields(c.to)) {
			got = append(got, string(change.Field)+" "+change.Effect.String())
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.from, c.to, got, c.want)
		}
	}
}
