// Package convert writes configuration for one orchestrator from another's file. A reader gives the core's
// model, the core fits that to the target, and whatever either cannot carry over becomes a loss.
package convert

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/credential"
	"terraform-provider-workload/internal/hclgen"
)

// Target is an orchestrator to write configuration for.
type Target string

// The targets.
const (
	Docker   Target = "docker"
	Swarm    Target = "swarm"
	Nomad    Target = "nomad"
	Marathon Target = "marathon"
)

// Targets lists them all.
var Targets = []Target{Docker, Swarm, Nomad, Marathon}

var kinds = map[Target]struct {
	resourceType string
	dialect      func() *core.Dialect
}{
	Docker:   {"workload_docker_container", docker.ContainerDialect},
	Swarm:    {"workload_docker_service", docker.ServiceDialect},
	Nomad:    {"workload_nomad_job", nomad.Dialect},
	Marathon: {"workload_marathon_app", marathon.Dialect},
}

// Input is a file, and what it may refer to.
type Input struct {
	// Name is for messages, and Folder is the absolute path that relative ones start from.
	Name, Folder string
	Text         []byte
	// Environment is what a Compose file interpolates, and Variables are a jobspec's.
	Environment map[string]string
	Variables   core.Variables
	// Nomad is the server that parses HCL.
	Nomad nomad.Config
}

// Result is a finished conversion.
type Result struct {
	File   *hclgen.File
	Losses []Loss
}

// Loss is something that was approximated or left out.
type Loss struct {
	// Resource is an address, and is empty for the file as a whole. Field may be empty too.
	Resource string
	Field    core.Field
	Message  string
}

func (l Loss) String() string {
	return strings.Join(slices.DeleteFunc([]string{l.Resource, string(l.Field), l.Message}, func(part string) bool { return part == "" }), ": ")
}

// conversion is one file on its way to one target.
type conversion struct {
	Input
	target  Target
	dialect *core.Dialect
	file    hclgen.File
	losses  []Loss
	// references lists the supporting resources, by a field that can hold their name and by that name.
	references map[core.Field]map[string]*hclgen.Resource
	marked     map[string]func() hclgen.Expression
	variables  map[string]*hclgen.Variable
}

// source is what a reader gives.
type source struct {
	// terms is the orchestrator in whose terms the workloads are.
	terms     Target
	workloads []core.Portable
}

// Convert returns the configuration for the target. An error starts with the file's name, and its line where that can be told.
func Convert(ctx context.Context, input Input, target Target) (*Result, error) {
	c := &conversion{
		Input: input, target: target, dialect: kinds[target].dialect(), file: hclgen.File{CallerConceals: true},
		references: map[core.Field]map[string]*hclgen.Resource{},
		marked:     map[string]func() hclgen.Expression{}, variables: map[string]*hclgen.Variable{},
	}
	read, err := c.read(ctx)
	if err != nil {
		return nil, c.located(err)
	}
	c.write(read)
	return &Result{&c.file, c.losses}, nil
}

// lose records a loss of the file as a whole.
func (c *conversion) lose(format string, args ...any) {
	c.note(nil, core.Problems{{Message: fmt.Sprintf(format, args...)}})
}

// note records losses, each with a comment at its place. Without a resource, that is the top of the file.
func (c *conversion) note(resource *hclgen.Resource, problems core.Problems) {
	const opening = "convert: "
	for i, problem := range problems {
		if slices.Contains(problems[:i], problem) {
			continue
		}
		loss := Loss{Field: problem.Field, Message: readable(problem.Message)}
		if resource == nil {
			c.file.Comment(opening + loss.String())
		} else {
			resource.Comment(pathOf(problem), opening+loss.String())
			loss.Resource = resource.Address()
		}
		c.losses = append(c.losses, loss)
	}
}

// readable shows a mark as the variable that it came from, and shows no credential.
func readable(message string) string {
	message = strings.NewReplacer(`\ufdd0`, openMark, `\ufdd1`, closeMark).Replace(message) // As %q writes them.
	return credential.Redact(replaceMarks(message, func(key string) string { return "${" + key + "}" }))
}

// repeatedBlocks are those of the shared vocabulary. In a backend's own block, a comment goes above the first of a kind.
var repeatedBlocks = []core.Field{core.FieldPort, core.FieldHealth, core.FieldMount, core.FieldFile, core.FieldNetwork, core.FieldConstraint}

func pathOf(problem core.Problem) hclgen.Path {
	block := problem.Field.Block()
	if problem.Index == core.NoBlock || !slices.Contains(repeatedBlocks, block) {
		return hclgen.Path(problem.Field)
	}
	return hclgen.Path(block).Index(problem.Index) + hclgen.Path(problem.Field[len(block):])
}

func (c *conversion) refer(field core.Field, name string, resource *hclgen.Resource) {
	if c.references[field] == nil {
		c.references[field] = map[string]*hclgen.Resource{}
	}
	c.references[field][name] = resource
}

func sortedKeys[V any](values map[string]V) []string { return slices.Sorted(maps.Keys(values)) }
