package nomad

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hcltext"
)

var taskPlaceholders = map[core.FactKind]string{
	core.NodeAddress: "attr.unique.network.ip-address", core.NodeName: "attr.unique.hostname",
	core.InstanceID: "NOMAD_ALLOC_ID", core.InstanceFolder: "NOMAD_TASK_DIR",
}

// Dialect carries workloads to and from a Nomad job.
func Dialect() *core.Dialect {
	return &core.Dialect{
		Abilities: Abilities(), Export: exportJob, Import: importJob, Tell: tell,
		Traits:        map[core.NodeTrait]string{core.NodeHostname: "${attr.unique.hostname}", core.NodeID: nodeID, core.NodeOS: "${attr.kernel.name}"},
		NodeLabel:     core.Affix{Prefix: "${meta.", Suffix: "}"},
		Placeholder:   regexp.MustCompile(`\$\{([\w.-]+)\}`),
		CommandEscape: hcltext.Escape, CommandUnescape: hcltext.Unescape,
	}
}

var nomadVariable = regexp.MustCompile(`NOMAD_\w+`)

func exportJob(p *core.Portable) {
	s := core.OwnBlock[Settings](p)
	p.Facts = map[string]core.Fact{}
	for _, name := range nomadVariable.FindAllString(strings.Join(p.Arguments(), " "), -1) {
		p.Facts[name] = core.Fact{}
	}
	for kind, name := range taskPlaceholders {
		p.Facts[name] = core.Fact{Kind: kind}
	}
	for name, text := range map[string]string{"JOB_ID": p.Name, "JOB_NAME": p.Name, "GROUP_NAME": cmp.Or(s.Group, labelFor(p.Name)), "TASK_NAME": cmp.Or(s.Task, labelFor(p.Name))} {
		p.Facts["NOMAD_"+name] = core.Fact{Kind: core.Constant, Text: text}
	}
	for key, text := range p.Labels {
		p.Facts["NOMAD_META_"+key] = core.Fact{Kind: core.Constant, Text: text}
	}
	exportPorts(p, s)
	exportChecks(p, s)
	s.Volumes = slices.DeleteFunc(s.Volumes, func(volume string) bool {
		parts := strings.Split(volume, ":")
		plain := path.IsAbs(volume) && (len(parts) == 2 || len(parts) == 3 && (parts[2] == "ro" || parts[2] == "rw"))
		if plain {
			p.Mounts = append(p.Mounts, core.Mount{Source: parts[0], Target: core.Path(parts[1]), ReadOnly: !isWritableVolume(volume)})
		}
		return plain
	})
	s.Artifacts = slices.DeleteFunc(s.Artifacts, func(artifact Artifact) bool {
		plain := strings.HasPrefix(artifact.Source, "http") && artifact.Destination+artifact.Mode == "" && len(artifact.Options)+len(artifact.Headers) == 0
		if plain {
			p.Downloads = append(p.Downloads, core.Download{URL: artifact.Source, Extract: true})
		}
		return plain
	})
	s.Spreads = slices.DeleteFunc(s.Spreads, func(spread Spread) bool {
		if len(spread.Targets) == 0 {
			p.Constraints = append(p.Constraints, core.Constraint{Attribute: spread.Attribute, Operator: core.Spread})
		}
		return len(spread.Targets) == 0
	})
	if p.Resources.CPUs != 0 {
		p.Lose(core.FieldCPUs, "It was in MHz, of which %d are taken for a core.", DefaultMHzPerCPU)
	}
	// Names inside the job mean nothing elsewhere, and a container has a bridge anyway.
	s.Group, s.Task, s.Driver = "", "", ""
	core.UnsetIf(&s.NetworkMode, bridgeMode)
}

func exportPorts(p *core.Portable, s *Settings) {
	describe := func(label string, inside, outside core.Fact) {
		for _, label := range []string{label, strings.ReplaceAll(label, "-", "_")} {
			p.Facts["NOMAD_HOST_PORT_"+label], p.Facts["NOMAD_IP_"+label] = outside, core.Fact{Kind: core.NodeAddress}
			p.Facts["NOMAD_PORT_"+label] = core.Fact{Kind: inside.Kind, Port: inside.Port, Text: inside.Text, Needed: inside.Needed && !strings.Contains(label, "-")}
		}
	}
	for _, binding := range p.Bindings() {
		describe(binding.Label, core.Fact{Kind: core.Constant, Text: strconv.Itoa(binding.Container)}, core.Fact{Kind: core.HostPort, Port: binding.Container})
	}
	for _, label := range slices.Concat(s.DynamicPorts, slices.Sorted(maps.Keys(s.ReservedPorts))) {
		inside, outside := core.Fact{Kind: core.PickedPort, Port: len(p.NodePorts), Needed: true}, core.Fact{}
		if s.ReservedPorts[label] != 0 || p.Image == "" || p.SoleNetwork() != "" {
			outside = core.Fact{Kind: core.PickedPort, Port: inside.Port}
		}
		describe(label, inside, outside)
		p.NodePorts = append(p.NodePorts, core.NodePort{Name: label, Number: s.ReservedPorts[label]})
	}
	s.DynamicPorts, s.ReservedPorts = nil, nil
}

// exportChecks leaves the services themselves, which only Nomad registers.
func exportChecks(p *core.Portable, s *Settings) {
	for _, service := range s.Services {
		for _, check := range service.Checks {
			health := core.HealthCheck{Command: check.Command, Interval: check.Interval, Timeout: check.Timeout, StartPeriod: check.Grace}
			if check.RestartAfter > 0 {
				health.Retries = core.Some(check.RestartAfter)
			}
			if check.Type != scriptCheck {
				health.Port, _ = core.ParsePortRef(cmp.Or(check.Port, service.Port)) // Without one, it is the first port.
				if health.TCP = check.Type != "http" || check.Protocol != ""; !health.TCP {
					health.HTTP = check.Path
				}
			}
			p.Health = append(p.Health, health)
			p.Lose(core.FieldHealth, "The %s check of the service %s became a plain check, which restarts an instance that fails it.", check.Type, service.Name)
		}
	}
}

func importJob(p *core.Portable) {
	s := p.Settings.(*Settings)
	if p.Image == "" {
		s.Driver = "exec"
		p.Lose(fieldDriver, "There is no image, so the exec driver runs it. That sees only part of the node's files; raw_exec sees all.")
		if len(p.Networks) == 1 && p.Networks[0].Name == bridgeMode {
			s.NetworkMode, p.Networks = bridgeMode, nil
		}
	}
	if p.Rollout.Parallelism == core.Some(0) && p.Rollout.Order != core.StopFirst {
		p.Rollout.Parallelism = core.Some(max(1, p.Replicas.Value))
	}
	p.Constraints = slices.DeleteFunc(p.Constraints, func(c core.Constraint) bool {
		if c.Operator == core.Spread {
			s.Spreads = append(s.Spreads, Spread{Attribute: c.Attribute})
		}
		return c.Operator == core.Spread
	})
	for _, download := range p.Downloads {
		artifact := Artifact{Source: download.URL}
		if !download.Extract {
			artifact.Options = map[string]string{"archive": "false"}
		}
		if source, err := url.Parse(download.URL); err != nil || !slices.Contains([]string{"http", "https", "s3"}, source.Scheme) {
			p.Lose(fieldArtifact, "A download is left out: Nomad fetches no local file, and none by HDFS or FTP.")
			continue
		}
		s.Artifacts = append(s.Artifacts, artifact)
		p.Lose(fieldArtifact, "A download lands in $NOMAD_TASK_DIR, which is not the working folder. Check the paths that use it.")
	}
	p.Downloads = nil
	importPorts(p, s)
}

// importPorts puts the checks of unmapped ports on a service, as a health block cannot name those.
func importPorts(p *core.Portable, s *Settings) {
	service := Service{Name: labelFor(p.Name), Provider: nativeProvider}
	s.ReservedPorts = map[string]int{}
	for i, port := range p.NodePorts {
		switch {
		case port.Number == 0:
			s.DynamicPorts = append(s.DynamicPorts, port.Name)
		case p.Image != "" && p.SoleNetwork() == core.HostNetwork:
			s.ReservedPorts[port.Name] = port.Number
		default:
			continue
		}
		p.NodePorts[i].Placed = true
		p.Health = slices.DeleteFunc(p.Health, func(health core.HealthCheck) bool {
			if health.Port.Name != port.Name {
				return false
			}
			check := Check{
				Type: "http", Path: health.HTTP, Port: port.Name, Interval: health.Interval, Timeout: health.Timeout,
				RestartAfter: health.Retries.Or(core.DefaultHealthRetries), Grace: core.Some(health.StartPeriod.Or(core.DefaultHealthStartPeriod)),
			}
			if health.TCP {
				check.Type = "tcp"
			}
			service.Port, service.Checks = cmp.Or(service.Port, port.Name), append(service.Checks, check)
			return true
		})
	}
	if len(service.Checks) > 0 {
		s.Services = append(s.Services, service)
	}
}

func tell(p *core.Portable, fact core.Fact) (placeholder, variable string) {
	name := taskPlaceholders[fact.Kind]
	switch fact.Kind {
	case core.PickedPort:
		name = "NOMAD_PORT_" + p.NodePorts[fact.Port].Name
	case core.HostPort:
		binding, _ := p.BindingOf(fact.Port)
		name = "NOMAD_HOST_PORT_" + binding.Label
	}
	return "${" + name + "}", ""
}
