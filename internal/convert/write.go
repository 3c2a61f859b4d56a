package convert

import (
	"fmt"
	"slices"

	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hclgen"
)

// write fits each workload to the target, and adds it to the file.
func (c *conversion) write(read source) {
	from := c.dialect
	if read.terms != c.target {
		from = kinds[read.terms].dialect()
	}
	writer := hclgen.NewWorkloads(kinds[c.target].resourceType, c.dialect.Abilities)
	check := func(w core.Workload) core.Problems {
		_, unreadable := c.dialect.WithSources(w)
		return append(writer.Problems(w), unreadable...)
	}

	written, taken := map[string]*hclgen.Resource{}, map[core.ID]bool{}
	for _, p := range read.workloads {
		c.moveSecretEnv(&p, from)
		needsImage := c.standInForImage(&p)
		p = c.dialect.Fit(p, from, check)
		c.keepApart(&p, taken)
		if c.target == Nomad && from != c.dialect {
			c.addNamespace(p.Namespace)
		}
		resource, _ := writer.Add(&c.file, p.Workload) // Fit has reported the problems.
		if needsImage {
			resource.Set(hclgen.Path(core.FieldImage), c.file.Variable(resource.Label+"_image", "The image of "+resource.Address()+".", "").Expression())
		}
		c.link(resource)
		c.conceal(resource)
		c.note(resource, p.Losses)
		written[p.Key] = resource
	}
	c.order(read.workloads, written)
}

// standInForImage gives the checks an image to go on with, where only the user can name one.
func (c *conversion) standInForImage(p *core.Portable) bool {
	switch _, err := core.ParseImage(string(p.Image)); {
	case err == nil, p.Image == "" && c.dialect.ImageOptional:
		return false
	case p.Image == "":
		p.Lose(core.FieldImage, "It was a bare command, and a %s needs an image. Set the variable to one that has the program.", c.dialect.Noun)
	default:
		p.Lose(core.FieldImage, "%q is not an image reference. Set the variable to one.", p.Image)
	}
	p.Image = "unknown"
	return true
}

// keepApart renames a workload whose identity another has, as when two names have one nearest spelling.
func (c *conversion) keepApart(p *core.Portable, taken map[core.ID]bool) {
	name := p.Name
	for n := 2; taken[p.ID()]; n++ {
		p.Name = fmt.Sprintf("%s-%d", name, n)
	}
	if taken[p.ID()] = true; p.Name != name {
		p.Lose(core.FieldName, "%q became %q, as another %s has that name.", name, p.Name, c.dialect.Noun)
	}
}

// addNamespace declares a Nomad namespace, which unlike a prefix or a group must exist first.
func (c *conversion) addNamespace(name string) {
	if name != "" && name != c.dialect.Defaults.Namespace && c.references[core.FieldNamespace][name] == nil {
		c.refer(core.FieldNamespace, name, hclgen.AddObject(&c.file, "workload_nomad_namespace", nomad.NamespaceKind(), nomad.Namespace{Name: name}))
	}
}

// link puts references in place of the names of supporting resources.
func (c *conversion) link(resource *hclgen.Resource) {
	for text := range resource.Texts() {
		if other := c.references[text.Field][text.Value]; other != nil {
			resource.Set(text.Path, other.Attribute("name"))
		}
	}
}

// order adds depends_on, but never so as to close a cycle, which validate would refuse.
func (c *conversion) order(workloads []core.Portable, written map[string]*hclgen.Resource) {
	after := map[string][]string{}
	var reaches func(from, to string, seen map[string]bool) bool
	reaches = func(from, to string, seen map[string]bool) bool {
		first := !seen[from]
		seen[from] = true
		return from == to || first && slices.ContainsFunc(after[from], func(next string) bool { return reaches(next, to, seen) })
	}
	for _, p := range workloads {
		for _, key := range p.After {
			if written[key] == nil || reaches(key, p.Key, map[string]bool{}) {
				c.note(written[p.Key], core.Problems{{Message: "It does not wait for " + key + ", which is left out or waits for it in turn."}})
				continue
			}
			after[p.Key] = append(after[p.Key], key)
			written[p.Key].DependsOn(written[key])
		}
	}
}
