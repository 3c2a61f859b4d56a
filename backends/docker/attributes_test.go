package docker_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

// attribute is one row of the table that takes every attribute through set, change and remove.
type attribute struct {
	// path is "docker.ulimit.soft". A second block of one kind is "mount#2.target".
	path string
	// look is a template for `docker inspect` or, after "$ ", a shell command to run in the container.
	look string
	// Each pair is an expression, and what look must then show. "NAME" stands for the fixture's name.
	set, shown, change, thenShown string
}

// attributeGroup is attributes that can be applied together.
type attributeGroup struct {
	// base is in the configuration throughout, and prepare makes what it refers to.
	base    []string
	prepare func(*fixture)
	rows    []attribute
}

// tour applies the base, sets every row, changes every row, and removes them again. After
// each step the engine must show it and the plan must be empty. Removed, all is as at first.
func (g attributeGroup) tour(f *fixture) {
	if g.prepare != nil {
		g.prepare(f)
	}
	named := strings.NewReplacer("NAME", f.name).Replace
	step := func(expression func(attribute) string) []string {
		f.t.Helper()
		f.configure(f.image("web:1"), named(strings.Join(g.base, "\n")), named(blocks(g.rows, expression)))
		f.Apply()
		f.ExpectEmptyPlan()
		return g.look(f, named)
	}
	unset := func(attribute) string { return "" }
	atFirst := step(unset)
	set := step(func(a attribute) string { return a.set })
	changed := step(func(a attribute) string { return a.change })
	removed := step(unset)
	for i, row := range g.rows {
		if row.shown == atFirst[i] || row.shown == row.thenShown {
			f.t.Errorf("%s: the row could not fail, as two steps look alike", row.path)
		}
		f.expect(row.path+", set", set[i], named(row.shown))
		f.expect(row.path+", changed", changed[i], named(row.thenShown))
		f.expect(row.path+", removed", removed[i], atFirst[i])
	}
}

// look asks the engine about all rows at once.
func (g attributeGroup) look(f *fixture, named func(string) string) []string {
	const separator = "<|>"
	var templates, commands []string
	for _, row := range g.rows {
		template, command := named(row.look), ":"
		if script, inside := strings.CutPrefix(template, "$ "); inside {
			template, command = "", "{ "+script+"; } 2>/dev/null"
		}
		templates, commands = append(templates, template), append(commands, command)
	}
	shown := strings.Split(f.inspect(strings.Join(templates, separator)), separator)
	if slices.ContainsFunc(commands, func(command string) bool { return command != ":" }) {
		script := strings.Join(commands, "; echo '"+separator+"'; ") + "; true"
		for i, output := range strings.Split(f.docker("exec", f.instance(), "sh", "-c", script), separator) {
			shown[i] += output
		}
	}
	for i := range shown {
		shown[i] = strings.TrimSpace(shown[i])
	}
	return shown
}

// instance returns the workload's running container.
func (f *fixture) instance() string {
	return f.docker("ps", "--quiet", "--latest", "--filter", "status=running", "--filter", "name=^"+f.name)
}

// blocks writes the rows that have an expression as HCL.
func blocks(rows []attribute, expression func(attribute) string) string {
	var hcl strings.Builder
	nested := map[string][]attribute{}
	for _, row := range rows {
		if block, rest, inBlock := strings.Cut(row.path, "."); expression(row) == "" {
			continue
		} else if row.path = rest; inBlock {
			nested[block] = append(nested[block], row)
		} else {
			hcl.WriteString(block + " = " + expression(row) + "\n")
		}
	}
	for _, block := range slices.Sorted(maps.Keys(nested)) {
		kind, _, _ := strings.Cut(block, "#")
		hcl.WriteString(kind + " {\n" + blocks(nested[block], expression) + "}\n")
	}
	return hcl.String()
}

// inConformance are the attributes and blocks that the conformance suite takes through the same steps.
var inConformance = []string{
	"name", "namespace", "image", "pull", "entrypoint", "command", "shell", "env", "labels", "replicas", "wait", "timeouts", "port", "resources", "restart", "rollout",
	"health.http", "health.tcp", "health.command", "health.port", "health.interval", "health.timeout", "health.retries", "health.start_period",
}

// tourAll runs each group, and fails if the schema has an attribute that is in no row and not among those tested elsewhere.
func tourAll(t *testing.T, newFixture func(*testing.T) *fixture, groups map[string]attributeGroup, elsewhere ...string) {
	t.Parallel()
	covered := slices.Concat(inConformance, elsewhere, []string{"move"}) // That block sets nothing on the engine.
	for name, group := range groups {
		t.Run(name, func(t *testing.T) { group.tour(newFixture(t)) })
		for _, row := range group.rows {
			covered = append(covered, strings.NewReplacer("#2", "", "#3", "", "#4", "", "#5", "").Replace(row.path))
		}
	}
	t.Run("NoneIsLeftOut", func(t *testing.T) {
		f := newFixture(t)
		var schemas tfjson.ProviderSchemas
		if err := json.Unmarshal([]byte(f.Run("providers", "schema", "-json")), &schemas); err != nil {
			t.Fatal(err)
		}
		for _, path := range settable(schemas.Schemas["terraform.local/local/workload"].ResourceSchemas[f.resourceType].Block, "") {
			if !slices.ContainsFunc(covered, func(c string) bool { return path == c || strings.HasPrefix(path, c+".") }) {
				t.Errorf("%s is in no row", path)
			}
		}
	})
}

func settable(block *tfjson.SchemaBlock, prefix string) (paths []string) {
	for name, attribute := range block.Attributes {
		if !attribute.Computed {
			paths = append(paths, prefix+name)
		}
	}
	for name, nested := range block.NestedBlocks {
		paths = append(paths, settable(nested.Block, prefix+name+".")...)
	}
	return paths
}
