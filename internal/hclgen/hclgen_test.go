package hclgen_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
	"terraform-provider-workload/internal/hclgen"
)

var containers = hclgen.NewWorkloads("workload_docker_container", docker.ContainerAbilities())

func addMinimal(file *hclgen.File, w core.Workload) (*hclgen.Resource, core.Problems) {
	abilities := docker.ContainerAbilities()
	return containers.Add(file, abilities.Minimal(abilities.Canonical(w)))
}

func TestFileIsTidy(t *testing.T) {
	var file hclgen.File
	network := hclgen.AddObject(&file, "workload_docker_network", docker.NetworkKind(), docker.Network{Name: "front", Driver: "bridge"})
	db, _ := addMinimal(&file, core.Workload{Name: "1-web", Image: "redis"})
	web, problems := addMinimal(&file, core.Workload{
		Name: "1.web", Image: "nginx", Pull: core.PullMissing, Shell: "echo ${A}\n  date\n",
		Env: map[string]string{"MODE": "%{x}", "a.b": ""}, SecretEnv: map[string]string{"TOKEN": "hunter2"},
		Networks: []core.Network{{Name: "front"}}, Resources: core.Resources{Memory: 128 << 20},
	})
	if len(problems) > 0 {
		t.Errorf("problems: %v", problems)
	}
	web.Replace("network.name", "front", network.Attribute("name"))
	web.Comment("resources.cpus", "Two\nlines.")
	web.Comment("network.aliases", "The first network.")
	web.Comment("env.MODE", "An entry.")
	web.Comment("no.such.field", "The resource.")
	web.DependsOn(db)
	web.Import("1.web")

	const want = `terraform {
  required_providers {
    workload = { source = "terraform.local/local/workload" }
  }
}

variable "_1_web_2_token" {
  description = "secret_env.TOKEN of workload_docker_container._1_web_2."
  type        = string
  sensitive   = true
}

resource "workload_docker_network" "front" {
  name = "front"
}

resource "workload_docker_container" "_1_web" {
  name  = "1-web"
  image = "redis:latest"
}

# The resource.
resource "workload_docker_container" "_1_web_2" {
  name  = "1.web"
  image = "nginx:latest"

  shell = <<-EOT
    echo $${A}
      date
  EOT

  env = {
    # An entry.
    MODE  = "%%{x}"
    "a.b" = ""
  }

  # Plans hide this map anyway. nonsensitive() spares the import an update.
  secret_env = {
    TOKEN = nonsensitive(var._1_web_2_token)
  }

  # The first network.
  network {
    name = workload_docker_network.front.name
  }

  # Two
  # lines.
  resources {
    memory = "128MiB"
  }

  depends_on = [workload_docker_container._1_web]
}

import {
  to = workload_docker_container._1_web_2
  id = "1.web"
}
`
	if diff := cmp.Diff(want, string(file.Bytes())); diff != "" {
		t.Error(diff)
	}
}

func TestTextStaysText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"$", "%", "{", "}", "${", "%{", "~", `"`, `\`, "\n", "\r", "\t", " ", "EOT", "for", "null", "é", "\x00", "#", "a"})
	texts := rapid.Map(rapid.SliceOfN(pieces, 1, 12), func(all []string) string { return strings.Join(all, "") })
	coretest.Check(t, func(t *rapid.T) {
		key, text := texts.Draw(t, "key"), texts.Draw(t, "text")+rapid.SampledFrom([]string{"", "\n", "\nend\n"}).Draw(t, "end")
		var file hclgen.File
		resource, _ := containers.Add(&file, core.Workload{Name: text, Image: "nginx", Env: map[string]string{key: text}, Command: []string{text}})
		resource.Comment("env", text)

		parsed, diags := hclsyntax.ParseConfig(file.Bytes(), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatalf("%v in\n%s", diags, file.Bytes())
		}
		attributes, value := parsed.Body.(*hclsyntax.Body).Blocks[1].Body.Attributes, cty.StringVal(text)
		for name, want := range map[string]cty.Value{"name": value, "command": cty.TupleVal([]cty.Value{value}), "env": cty.ObjectVal(map[string]cty.Value{key: value})} {
			if got, diags := attributes[name].Expr.Value(nil); diags.HasErrors() || !got.RawEquals(want) {
				t.Fatalf("%s is %#v (%v) in\n%s", name, got, diags, file.Bytes())
			}
		}
	})
}
