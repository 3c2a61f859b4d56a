package core

import (
	"cmp"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Fit returns the nearest workload that the backend accepts, with a loss for each difference.
// It may change what p refers to. Check adds the problems that Validate leaves to each value's parser.
func (d *Dialect) Fit(p Portable, from *Dialect, check func(Workload) Problems) Portable {
	p.Workload = d.editable(p.Workload)
	if from != d && from.Export != nil {
		from.Export(&p)
	}
	d.fitNames(&p)
	d.fitBindings(&p)
	if from != d {
		d.translateConstraints(&p, from)
		if d.Import != nil {
			d.Import(&p)
		}
		d.placeRest(&p)
		d.fitMountTypes(&p)
	}
	d.translateText(&p, from)
	d.takeOwn(&p)
	d.dropUnsupported(&p, reflect.ValueOf(&p.Workload).Elem(), "", NoBlock)
	d.dropUnsupported(&p, reflect.ValueOf(p.Settings).Elem(), p.Settings.Block(), NoBlock)
	d.repair(&p, check)
	if limit := d.Defaults.Resources.Memory; limit != 0 && p.Resources.Memory == 0 {
		p.Lose(FieldMemory, "There was no limit, but a %s always has one, of %s unless it is set.", d.Noun, limit)
	}
	return p
}

var notInName = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// nearest returns name if the rule accepts it, and otherwise its letters and digits with dashes between them.
func (r NameRule) nearest(name string) string {
	const longest = 63
	dashed := notInName.ReplaceAllString(name, "-")
	dashed = cmp.Or(strings.Trim(dashed[:min(len(dashed), longest)], "-"), "unnamed")
	for _, candidate := range []string{name, dashed} {
		if name == "" || r.Pattern == nil || r.Pattern.MatchString(candidate) {
			return candidate
		}
	}
	return strings.ToLower(dashed)
}

func (d *Dialect) fitNames(p *Portable) {
	respell := func(name *string, rule NameRule, field Field, index int) {
		if nearest := rule.nearest(*name); nearest != *name {
			p.Losses.AddAt(field, index, "%q became %q: for a %s it must be %s.", *name, nearest, d.Noun, rule.Description)
			*name = nearest
		}
	}
	respell(&p.Name, d.Names, FieldName, NoBlock)
	respell(&p.Namespace, d.Namespaces, FieldNamespace, NoBlock)
	respellPort := func(name *string, index int) {
		was := *name
		respell(name, cmp.Or(d.PortNames, portNames), FieldPortName, index)
		for i, check := range p.Health {
			if check.Port.Name == was {
				p.Health[i].Port.Name = *name
			}
		}
	}
	for i := range p.NodePorts {
		respellPort(&p.NodePorts[i].Name, NoBlock)
	}
	for i, port := range p.Ports {
		if port.hasOwnName() {
			respellPort(&p.Ports[i].Name, i)
		}
	}
}

// fitBindings never opens to the whole network a port that only its own host could reach.
func (d *Dialect) fitBindings(p *Portable) {
	if d.Supports(FieldPortHostIP) {
		return
	}
	var ports []Port
	for _, port := range p.Ports {
		address, _ := netip.ParseAddr(string(port.HostIP))
		if address.IsLoopback() {
			p.Lose(FieldPort, "Port %s is not published: it was bound to %s, and a %s would open it on every address.", port.Container, address, d.Noun)
			port = Port{Name: port.Name, Container: port.Container, Protocol: port.Protocol, Publish: Some(false)}
		} else if address.IsUnspecified() {
			port.HostIP = ""
		}
		if !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	p.Ports = ports
}

// firstSparePort is where the numbers start for ports that the source left to its orchestrator.
const firstSparePort = 8080

// placeRest deals with what Import has left.
func (d *Dialect) placeRest(p *Portable) {
	for i := range p.NodePorts {
		port := &p.NodePorts[i]
		if port.Placed {
			continue
		}
		block := Port{Name: port.Name, Host: OnePort(port.Number), Protocol: port.Protocol}
		if port.Number == 0 {
			for port.Number = firstSparePort; slices.ContainsFunc(p.Ports, func(other Port) bool { return other.Container.First == port.Number }); {
				port.Number++
			}
			p.Losses.AddAt(FieldPort, len(p.Ports), "Its number was picked at each start, and is now always %d.", port.Number)
		}
		if block.Container = OnePort(port.Number); p.SoleNetwork() != "" {
			block.Host, block.Publish = PortRange{}, Some(false)
		}
		p.Ports = append(p.Ports, block)
		for j, check := range p.Health {
			if check.Port.Name == port.Name {
				p.Health[j].Port = PortRef{Number: port.Number}
			}
		}
	}
	if len(p.Downloads) > 0 {
		p.Lose(FieldImage, "%d download(s) left out: a %s fetches nothing. Put the files in the image.", len(p.Downloads), d.Noun)
	}
}

func (d *Dialect) fitMountTypes(p *Portable) {
	for i, mount := range p.Mounts {
		if mount.Type != "" && !slices.Contains(d.MountTypes, mount.Type) {
			p.Mounts[i].Type, p.Mounts[i].Source = "", strings.Trim(notInName.ReplaceAllString(p.Name+"-"+mount.Source, "-"), "-")
			p.Losses.AddAt(FieldMount, i, "The %s volume %q became a Docker volume, which starts empty and stays on its node.", mount.Type, mount.Source)
		}
	}
}

func (d *Dialect) translateConstraints(p *Portable, from *Dialect) {
	var kept []Constraint
	for _, c := range p.Constraints {
		label, prefixed := strings.CutPrefix(c.Attribute, from.NodeLabel.Prefix)
		label, suffixed := strings.CutSuffix(label, from.NodeLabel.Suffix)
		trait := KeyOf(from.Traits, c.Attribute, 0)
		if trait == NodeID && c.Operator == Unique {
			trait = NodeHostname // Either says "on each node", and all backends have this one.
		}
		switch {
		case d.Traits[trait] != "" && trait != NodeID:
			c.Attribute = d.Traits[trait]
		case d.Traits != nil && trait == 0 && prefixed && suffixed && !strings.HasPrefix(label, "@"):
			was := c.Attribute
			c.Attribute = d.NodeLabel.Prefix + label + d.NodeLabel.Suffix
			p.Lose(FieldConstraint, "%s became %s, which the new nodes must be given.", was, c.Attribute)
		default:
			p.Lose(FieldConstraint, "The rule on %s is left out: a %s has no such attribute.", strconv.Quote(c.Attribute), d.Noun)
			continue
		}
		kept = append(kept, c)
	}
	p.Constraints = kept
}
