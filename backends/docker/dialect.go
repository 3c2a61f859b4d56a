package docker

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-workload/core"
)

// ContainerDialect carries workloads to a plain container, which expands nothing and has no nodes.
func ContainerDialect() *core.Dialect { return &core.Dialect{Abilities: ContainerAbilities()} }

const (
	nodeHostname    = "node.hostname"
	nodeLabelPrefix = "node.labels."
)

var swarmTemplates = map[core.FactKind]string{core.NodeName: ".Node.Hostname", core.InstanceID: ".Task.ID"}

// ServiceDialect carries workloads to and from a Swarm service.
func ServiceDialect() *core.Dialect {
	return &core.Dialect{
		Abilities: ServiceAbilities(), Export: exportService, Import: importService,
		Traits:      map[core.NodeTrait]string{core.NodeHostname: nodeHostname, core.NodeID: "node.id", core.NodeOS: "node.platform.os"},
		NodeLabel:   core.Affix{Prefix: nodeLabelPrefix},
		Placeholder: regexp.MustCompile(`\{\{\s*([^{}]*\.(?:Service|Node|Task)\.[^{}]*?)\s*\}\}`),
		Tell: func(_ *core.Portable, fact core.Fact) (placeholder, variable string) {
			if name, known := swarmTemplates[fact.Kind]; known {
				placeholder = "{{" + name + "}}"
			}
			return placeholder, ""
		},
	}
}

func exportService(p *core.Portable) {
	s := core.OwnBlock[SwarmSettings](p)
	p.Facts = map[string]core.Fact{".Service.Name": {Kind: core.Constant, Text: p.ID().Joined(separator)}}
	for kind, name := range swarmTemplates {
		p.Facts[name] = core.Fact{Kind: kind}
	}
	for _, label := range s.Spread {
		p.Constraints = append(p.Constraints, core.Constraint{Attribute: label, Operator: core.Spread})
	}
	if s.MaxReplicasPerNode > 0 {
		p.Constraints = append(p.Constraints, core.Constraint{Attribute: nodeHostname, Operator: core.Unique, Value: strconv.Itoa(s.MaxReplicasPerNode)})
	}
	// Elsewhere a workload has one set of labels, and each port is on its node.
	p.Labels = core.Merged(s.ContainerLabels, p.Labels)
	for i := range p.Ports {
		p.Ports[i].Mode = ""
	}
	s.Spread, s.MaxReplicasPerNode, s.ContainerLabels = nil, 0, nil
}

func importService(p *core.Portable) {
	s := p.Settings.(*SwarmSettings)
	p.Constraints = slices.DeleteFunc(p.Constraints, func(c core.Constraint) bool {
		switch {
		case c.Operator == core.Spread && strings.HasPrefix(c.Attribute, nodeLabelPrefix):
			s.Spread = append(s.Spread, c.Attribute)
		case c.Operator == core.Unique && c.Attribute == nodeHostname:
			s.MaxReplicasPerNode, _ = strconv.Atoi(cmp.Or(c.Value, "1"))
			return s.MaxReplicasPerNode > 0
		default:
			return false
		}
		return true
	})
}
