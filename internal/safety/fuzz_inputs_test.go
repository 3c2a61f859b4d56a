package safety_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/provider"
)

// textInput is an attribute that takes text, and the blocks that lead to it.
type textInput struct {
	resourceType string
	path         []string
}

func textInputs(resourceType string, path []string, block *tfprotov6.SchemaBlock) (inputs []textInput) {
	for _, a := range block.Attributes {
		if (a.Optional || a.Required) && !holding(a.Type, "").IsNull() {
			inputs = append(inputs, textInput{resourceType, append(slices.Clone(path), a.Name)})
		}
	}
	for _, nested := range block.BlockTypes {
		inputs = append(inputs, textInputs(resourceType, append(slices.Clone(path), nested.TypeName), nested.Block)...)
	}
	return inputs
}

// holding is null for a type that takes no text.
func holding(typ tftypes.Type, text string) tftypes.Value {
	value := tftypes.NewValue(tftypes.String, text)
	switch {
	case typ.Equal(tftypes.String):
		return value
	case typ.Equal(tftypes.List{ElementType: tftypes.String}):
		return tftypes.NewValue(typ, []tftypes.Value{value})
	case typ.Equal(tftypes.Map{ElementType: tftypes.String}):
		return tftypes.NewValue(typ, map[string]tftypes.Value{"key": value, text: value})
	}
	return tftypes.NewValue(typ, nil)
}

// configWith has text at the path, and other in each required attribute on the way there.
func configWith(block *tfprotov6.SchemaBlock, path []string, text, other string) tftypes.Value {
	values := map[string]tftypes.Value{}
	for _, a := range block.Attributes {
		switch values[a.Name] = tftypes.NewValue(a.Type, nil); {
		case a.Name == path[0]:
			values[a.Name] = holding(a.Type, text)
		case a.Name == "image" || a.Name == "name" && a.Required:
			values[a.Name] = holding(a.Type, "web")
		case a.Required:
			values[a.Name] = holding(a.Type, other)
		}
	}
	for _, nested := range block.BlockTypes {
		var blocks []tftypes.Value
		if values[nested.TypeName] = tftypes.NewValue(nested.ValueType(), nil); nested.TypeName == path[0] {
			values[nested.TypeName] = configWith(nested.Block, path[1:], text, other)
			blocks = append(blocks, values[nested.TypeName])
		}
		if nested.Nesting == tfprotov6.SchemaNestedBlockNestingModeList {
			values[nested.TypeName] = tftypes.NewValue(nested.ValueType(), append([]tftypes.Value{}, blocks...))
		}
	}
	return tftypes.NewValue(block.ValueType(), values)
}

// FuzzValidate reaches every grammar through the schema, so a new attribute needs no seed of its own.
func FuzzValidate(f *testing.F) {
	server := provider.NewServer("test")
	schemas, err := server.GetProviderSchema(f.Context(), &tfprotov6.GetProviderSchemaRequest{})
	clitest.Must(f, err)
	var inputs []textInput
	for _, name := range slices.Sorted(maps.Keys(schemas.ResourceSchemas)) {
		inputs = append(inputs, textInputs(name, nil, schemas.ResourceSchemas[name].Block)...)
	}
	for at := range inputs {
		f.Add(uint16(at), "", "80")
		f.Add(uint16(at), grammarSeeds[at%len(grammarSeeds)], "/a")
	}
	f.Fuzz(func(t *testing.T, at uint16, text, other string) {
		input := inputs[int(at)%len(inputs)]
		value := configWith(schemas.ResourceSchemas[input.resourceType].Block, input.path, text, other)
		config, err := tfprotov6.NewDynamicValue(value.Type(), value)
		clitest.Must(t, err)
		_, err = server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{
			TypeName: input.resourceType, Config: &config, ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
		})
		clitest.Must(t, err)
	})
}

var grammarSeeds = []string{
	"web@shop/eu", "a@b@default", "8000-8010", "512MiB", "1.5g", "1h30m", "0644", "SIGTERM", "::1, 10.0.0.7", "02:42:ac:11:00:02",
	"10.0.0.0/24", "linux/arm/v7", "ghcr.io/a/b:1", "/a/../b/", "node.role", "matches", "*/5 * * * *", "-1", "é\x00",
}

// readsBack wants whatever parses to be written as a text that parses to the same.
func readsBack[T comparable](t *testing.T, text string, parse func(string) (T, error), format func(T) string) {
	if value, err := parse(text); err == nil {
		if again, err := parse(format(value)); err != nil || again != value {
			t.Errorf("%q is %#v and is written %q, which is %#v: %v", text, value, format(value), again, err)
		}
	}
}

func asText[T ~string](value T) string { return string(value) }

func FuzzGrammars(f *testing.F) {
	for _, seed := range grammarSeeds {
		f.Add(seed)
	}
	kinds := []*core.Abilities{docker.ContainerAbilities(), docker.ServiceAbilities(), nomad.Abilities(), marathon.Abilities()}
	f.Fuzz(func(t *testing.T, text string) {
		readsBack(t, text, core.ParseSize, core.Size.String)
		readsBack(t, text, core.ParseDuration, core.FormatDuration)
		readsBack(t, text, core.ParsePortRange, core.PortRange.String)
		readsBack(t, text, core.ParsePortRef, core.PortRef.String)
		readsBack(t, text, core.ParsePermissions, core.Permissions.String)
		readsBack(t, text, core.ParseImage, asText)
		readsBack(t, text, core.ParseIP, asText)
		readsBack(t, text, core.ParseMAC, asText)
		readsBack(t, text, core.ParsePath, asText)
		readsBack(t, text, core.ParseSignal, asText)
		for _, a := range kinds {
			readsBack(t, text, func(text string) (core.ID, error) { return a.ParseID(text), nil }, a.FormatID)
		}
		if reference, names := core.CutHiddenEnv(text); core.WithHiddenEnv(reference, names) != text {
			t.Errorf("%q is %q with %q", text, reference, names)
		}
	})
}

func FuzzDocuments(f *testing.F) {
	f.Add("variable \"a\" { default = \"b\" }\nlocals { c = format(\"%s\", var.a) }\njob \"web\" {\nnamespace = local.c\nmeta { a = file(local.c) }\n}")
	f.Add(`{"Job": {"ID": "web", "Periodic": {}, "TaskGroups": [{"Name": "g", "Services": [{}], "Tasks": [{"Name": "t", "Config": {"image": "a"}}]}]}}`)
	f.Add(`{"id": "web", "cmd": "a", "ports": [0], "uris": ["a.zip"], "constraints": [["a", "UNIQUE"]], "healthChecks": [{}], "ipAddress": {}, "container": {"docker": {"image": "a", "network": "USER"}}}`)
	f.Add(`{"id": "web", "containers": [{"name": "a", "resources": {"cpus": 1, "mem": 32}, "endpoints": [{"name": "a"}]}], "volumes": [{"name": "a"}]}`)
	jobs, err := nomad.Connect(nomad.Config{Address: newReplay(f, "job.json").url})
	clitest.Must(f, err)
	jobspec, definition := nomad.JobspecFormat(), marathon.JSONFormat()
	f.Fuzz(func(t *testing.T, text string) {
		definition.Validate(core.Document{Source: text}, nil)
		if len(jobspec.Validate(core.Document{Source: text}, nil)) == 0 {
			// Without a BaseDir it reads no file.
			_, _ = nomad.Jobspecs{Jobs: jobs}.Parse(t.Context(), core.DocumentInput{Source: text})
		}
	})
}
