package docker_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestBadSupportingResourcesFailValidation(t *testing.T) {
	f := newObjectFixture(t, "network")
	ipam := func(lines ...string) string { return subBlock("ipam", lines...) }
	cases := []struct{ kind, name, body, want string }{
		{"network", "a", ipam(`subnet = "10.0.0.0/33"`), `"10.0.0.0/33" is not a subnet`},
		{"network", "a", ipam(`subnet = ""`), "The subnet is empty"},
		{"network", "a", ipam(`subnet = "fd00::/64"`), "Set ipv6 = true"},
		{"network", "a", ipam(`subnet = "10.0.0.0/24"`, `gateway = "10.9.0.1"`), "10.9.0.1 is outside"},
		{"network", "a", ipam(`subnet = "10.0.0.0/24"`, `ip_range = "10.0.0.0/16"`), "10.0.0.0/16 is outside"},
		{"network", "a", ipam(`subnet = "10.0.0.0/24"`) + "\n" + ipam(`subnet = "10.0.0.0/25"`), "overlaps"},
		{"network", "a", "ingress = true", "Only an overlay network"},
		{"network", "host", "", "the engine's own networks"},
		{"volume", "a/b", "", "not a valid name for a Docker volume"},
		{"volume", "ab", `labels = { "terraform.workload.x" = "" }`, "cannot be a label"},
		{"secret", "a", `data = ""`, "Swarm stores no empty content"},
		{"secret", "a", `data_base64 = "%"`, "not base64"},
		{"secret", "a", `data_wo = "x"`, "go together"},
		{"secret", "a", `data = format("%600000s", "x")`, "The content has 600000 bytes"},
		{"config", "a", "data = \"x\"\ndata_base64 = \"eA==\"", "Set only one of data"},
		{"config", "a.v-0123abcd", `data = "x"`, "the name of one version"},
		{"image", "Web", "", "not an image reference"},
		{"image", "web", "push = true", "Only a built image"},
		{"image", "web", `platform = "linux amd64"`, "not a platform"},
		{"image", "web", subBlock("build", `target = "x"`), "needs a folder"},
	}
	var blocks []string
	for i, c := range cases {
		blocks = append(blocks, hclResource(c.kind, fmt.Sprint("r", i), assign("name", c.name), c.body))
	}
	f.declare(blocks...)
	var reported strings.Builder
	diagnostics := f.Validate()
	for _, diagnostic := range diagnostics {
		fmt.Fprintln(&reported, diagnostic.Detail)
	}
	for _, c := range cases {
		f.expectMentions(reported.String(), c.want)
	}
	f.expect("number of errors", fmt.Sprint(len(diagnostics)), fmt.Sprint(len(cases)))
}

func TestSupportingResourcesTakeUnknownValuesAndAnUnknownAddress(t *testing.T) {
	f := newObjectFixture(t, "network")
	f.Setenv("DOCKER_HOST", "unix:///nonexistent")
	f.WriteFile("app/Dockerfile", "FROM scratch\nLABEL a="+f.name+"\n")
	const later = "terraform_data.later.output"
	declare := func(version string) {
		f.declare(
			subBlock(`resource "terraform_data" "later"`, fmt.Sprintf(`input = { host = %q, name = "NAME", subnet = "10.211.9.0/24", folder = "app" }`, f.engine.host)),
			subBlock(`resource "terraform_data" "host"`, assign("input", f.engine.host), assign("triggers_replace", version)),
			hclResource("network", "it", "name = "+later+".name", subBlock(`dynamic "ipam"`, "for_each = compact(["+later+".subnet])", subBlock("content", "subnet = ipam.value"))),
			hclResource("volume", "it", `name = "NAME"`, "labels = { a = "+later+".name }"),
			hclResource("secret", "it", `name = "NAME"`, "data = "+later+".name"),
			hclResource("image", "it", `name = "NAME"`, subBlock("build", "context = "+later+".folder", "no_cache = true")))
	}
	f.connect("host = terraform_data.host.output")
	declare("1")
	f.Apply()
	f.expect("subnets", f.stored(f.address(), "subnets"), "[10.211.9.0/24]")
	declare("2")
	f.expectAllMentioned(f.Apply(), "Docker volume not checked for drift", "1 added, 0 changed, 1 destroyed")
	f.ExpectEmptyPlan()
}
