package docker_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-workload/internal/faults"
)

// behindProxy returns the fixture's resource, whose version is in a label.
func (f *fixture) behindProxy(kind string, lines ...string) faults.Resource {
	return faults.Resource{
		Folder: f.Folder, Proxy: f.proxied(),
		Write: func(version int) {
			body := strings.ReplaceAll(strings.Join(lines, "\n"), "VERSION", fmt.Sprint(version))
			f.declare(hclResource(kind, "it", `name = "NAME"`, fmt.Sprintf("labels = { version = %d }", version), body))
		},
		Expect: func(version int) {
			var want, held []string
			if version != faults.Gone {
				want = []string{fmt.Sprint(version)}
			}
			for _, line := range f.listed(kind+" ls", `{{.Name}} {{.Label "version"}}`) {
				held = append(held, line[strings.LastIndex(line, " ")+1:])
			}
			f.expect("versions", fmt.Sprint(held), fmt.Sprint(want))
		},
	}
}

func TestObjectFaults(t *testing.T) {
	t.Parallel()
	kind := func(kind string, lines ...string) faults.Kind {
		return faults.Kind{Type: "workload_docker_" + kind, Open: func(t *testing.T, name string) faults.Resource {
			return namedObjectFixture(t, kind, name).behindProxy(kind, lines...)
		}}
	}
	faults.RunKinds(t, kind("network"), kind("volume", "allow_data_loss = true"), kind("secret", `data = "word-VERSION"`), kind("config", `data = "VERSION"`))
}

// A config can be read back, so its new version alone would look like a finished rotation.
func TestRotationFaults(t *testing.T) {
	t.Parallel()
	faults.Run(t, faults.Scenario{
		Name: "Config", Usual: map[faults.Fault]string{faults.KillAfter: "/configs/create"}, Only: []faults.Fault{faults.InterruptBefore, faults.LostReply},
		Start: func(t *testing.T) faults.Story {
			f := namedObjectFixture(t, "config", "o"+strings.ToLower(rand.Text()[:10]))
			story := f.behindProxy("config", `data = "VERSION"`).Update()
			f.docker("service", "create", "--detach", "--name", f.name, "--config", f.name, "--replicas", "0", f.image("web:1"))
			check := story.Check
			story.Check = func() {
				check()
				used := f.docker("service", "inspect", f.name, "--format", "{{(index .Spec.TaskTemplate.ContainerSpec.Configs 0).ConfigName}}")
				f.expect("the service's config", used, f.stored(f.address(), "object_name"))
			}
			return story
		},
	})
}
