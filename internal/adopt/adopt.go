// Package adopt writes configuration and import blocks for what an orchestrator runs. It only reads.
package adopt

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/credential"
	"terraform-provider-workload/internal/hclgen"
	"terraform-provider-workload/internal/provider/body"
)

// Result is a configuration, and what its reader has to know.
type Result struct {
	File hclgen.File
	// Workloads and Objects count the resources: those that run, and those that they need.
	Workloads, Objects int
	// LeftOut describes each object that could not be adopted, and why.
	LeftOut  []string
	Warnings []string
	// Marked has the addresses of the resources that hold a variable outside secret_env.
	// Terraform plans the new sensitivity of such a value as an update, which calls no provider.
	Marked []string
}

// Adopt describes the workloads that the filter chooses. Its error means that there is no result.
func (s Source) Adopt(ctx context.Context, filter core.Filter) (*Result, error) {
	abilities := s.typed.Abilities
	all, err := core.Discovery{Typed: s.typed, Validate: body.New(abilities).Problems, Native: s.native}.Find(ctx, filter)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	all = slices.DeleteFunc(all, func(found core.Found) bool {
		if found.Err != nil {
			result.leaveOut(abilities.Noun, abilities.FormatID(found.ID), found.Err)
		}
		return found.Err != nil
	})

	needed := s.addNeeded(ctx, result, all)
	workloads, resources := hclgen.NewWorkloads(s.resourceType, abilities), make([]*hclgen.Resource, len(all))
	for i, found := range all {
		if found.Document != nil {
			resources[i] = s.addDocument(result, found)
		} else {
			resources[i] = s.addWorkload(result, workloads, found)
		}
		for _, object := range needed {
			resources[i].Replace(object.field, object.name, object.resource.Attribute("name"))
		}
		result.concealRest(resources[i])
		result.Workloads++
	}
	orderSharers(all, resources)
	return result, ctx.Err()
}

func (r *Result) leaveOut(noun, id string, err error) {
	reason := credential.Redact(fmt.Sprintf("%s %q is left out: %v", noun, id, err))
	r.LeftOut = append(r.LeftOut, reason)
	r.File.Comment(reason)
}

func (s Source) addWorkload(result *Result, workloads hclgen.Workloads, found core.Found) *hclgen.Resource {
	abilities, w := s.typed.Abilities, found.Workload
	var secret []string
	for _, name := range slices.Sorted(maps.Keys(w.Env)) {
		if len(credential.In(name, w.Env[name])) == 0 {
			continue
		}
		// One that cannot go into secret_env is concealed where it is.
		if concealed, err := abilities.Conceal(found.Imported, append(secret, name)...); err == nil {
			w, secret = concealed, append(secret, name)
		}
	}
	resource, _ := workloads.Add(&result.File, w) // The search has validated it.
	resource.Import(core.WithSecretEnv(abilities.FormatID(found.ID), secret))
	if found.HidesSecrets {
		resource.Comment("", "It has secret variables that are not shown. They stay in place until secret_env is set.")
	}
	for _, warning := range found.Warnings {
		resource.Comment("", warning)
		result.Warnings = append(result.Warnings, resource.Address()+": "+warning)
	}
	return resource
}

func (s Source) addDocument(result *Result, found core.Found) *hclgen.Resource {
	document, model := found.Document.Document, body.NewDocumentModel(s.native.Format)
	// The resource takes the same JSON in another layout for no change.
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(strings.TrimSpace(document.Source)), "", "  ") == nil {
		document.Source = indented.String() + "\n"
	}
	name := core.ID{Name: found.ID.Name, Namespace: document.Namespace}.Joined("_")
	resource := result.File.Add(s.nativeType, name, model.Outline(model.Encode(document, tftypes.Value{})))
	resource.Comment("", credential.Redact(fmt.Sprintf("%s cannot take this, as %v", s.resourceType, found.Refusal)))
	resource.Import(document.ID)
	return resource
}

// concealRest puts a variable in the place of each credential that the resource still spells out.
func (r *Result) concealRest(resource *hclgen.Resource) {
	variables := map[string]*hclgen.Variable{}
	for text := range resource.Texts() {
		resource.Splice(text.Path, text.Credentials(), func(part string) hclgen.Expression {
			if variables[part] == nil {
				variables[part] = r.File.Variable(resource.Label+"_"+text.Name, fmt.Sprintf("A credential in %s of %s.", text.Path, resource.Address()), part)
			}
			return variables[part].Expression()
		})
	}
	if len(variables) > 0 {
		r.Marked = append(r.Marked, resource.Address())
	}
}
