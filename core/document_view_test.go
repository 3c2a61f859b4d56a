package core

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func treeFrom(t *testing.T, text string) (tree Tree) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestRankedElementsKeepTheirOrder(t *testing.T) {
	rules := &FieldRules{Keys: map[string]string{"files": "id"}, Ranked: map[string]string{"files": "env"}, Restarts: MatchPaths(`files\..*`)}
	files := func(names string) Tree {
		var list []any
		for _, name := range strings.Fields(names) {
			list = append(list, Tree{"id": name, "env": name == strings.ToUpper(name)})
		}
		return Tree{"files": list}
	}
	for _, c := range []struct {
		live, written, sent string
		restarts            bool
	}{
		{"A x B y", "y A B x", "A x B y", false},
		{"A x B", "x B A", "B x A", true},
		{"B", "A B", "A B", true},
	} {
		live, written, v := files(c.live), files(c.written), view{FieldRules: rules}
		if changes := rules.Diff(v.fields(live), v.fields(written)); (changes.Effect() == Restart) != c.restarts || !c.restarts && len(changes) > 0 {
			t.Errorf("%s to %s: got the changes %v", c.live, c.written, changes)
		}
		if rules.alignOrder(written, live, ""); !reflect.DeepEqual(written, files(c.sent)) {
			t.Errorf("%s to %s: sent %v, want %s", c.live, c.written, written, c.sent)
		}
	}
}

func TestPathsHideSecrets(t *testing.T) {
	rules := &FieldRules{Keys: map[string]string{"apps": "id"}, Literal: MatchPaths(`env\..*`), Replaces: MatchPaths(`type`)}
	tree := treeFrom(t, `{"type": "a", "apps": [{"id": "s-hunter"}], "env": {"myhunter": "1", "my hunter": "2"}, "headers": {"X-hunter": "3"}}`)
	fields := view{FieldRules: rules, hidden: secrets{"hunter", "yp"}}.fields(tree)
	if len(fields) != 5 || strings.Contains(fmt.Sprint(fields), "hunter") || fields["type"] != "a" {
		t.Errorf("got %v", fields)
	}
}

func TestElementsNumberedByContentsFloat(t *testing.T) {
	rules := &FieldRules{Keys: map[string]string{"apps": "id"}, Unordered: MatchPaths(`tags|checks`)}
	leaves := view{FieldRules: rules}.leaves(treeFrom(t,
		`{"args": ["a"], "tags": ["a"], "checks": [{"args": ["a"]}], "apps": [{"id": "one"}, {"id": "twin"}, {"id": "twin"}]}`))
	for path, want := range map[string]bool{"args[0]": false, "apps[one].id": false, "tags[0]": true, "checks[0].args[0]": true, "apps[twin].id": true, "apps[twin#2].id": true} {
		if leaf, found := leaves[path]; !found || leaf.floating != want {
			t.Errorf("%s: found %t, floating %t", path, found, leaf.floating)
		}
	}
}
