package provider

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
)

func settingsSchema() schema.Schema {
	text := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
	secret := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	return schema.Schema{
		MarkdownDescription: "Runs containers on Docker, Swarm, Nomad and Marathon from one workload body.",
		Blocks: map[string]schema.Block{
			"docker": schema.SingleNestedBlock{
				MarkdownDescription: "The Docker Engine, or a Swarm manager. Unset, it is the one that the docker CLI would use.",
				Attributes: map[string]schema.Attribute{
					"host": text("The engine's address, such as `unix:///var/run/docker.sock` or `tcp://10.0.0.7:2376`. " +
						"Defaults to `DOCKER_HOST`, then the current Docker context, then the local socket. TLS follows `DOCKER_TLS_VERIFY` and `DOCKER_CERT_PATH`."),
					"context": text("A Docker context to use, in place of `host`."),
				},
			},
			"nomad": schema.SingleNestedBlock{
				MarkdownDescription: "The Nomad cluster. TLS follows `NOMAD_CACERT`, `NOMAD_CLIENT_CERT` and the nomad CLI's other variables. `NOMAD_NAMESPACE` is never read.",
				Attributes: map[string]schema.Attribute{
					"address": text("The agent's URL. Defaults to `NOMAD_ADDR`, then `http://127.0.0.1:4646`."),
					"token":   secret("An ACL token. Defaults to `NOMAD_TOKEN`."),
					"region":  text("Defaults to `NOMAD_REGION`, then the agent's own."),
					"mhz_per_cpu": schema.Int64Attribute{Optional: true,
						MarkdownDescription: fmt.Sprintf("The MHz that one of a job's `cpus` stands for. Defaults to `%d`, which is also the least.", nomad.DefaultMHzPerCPU)},
				},
			},
			"marathon": schema.SingleNestedBlock{
				MarkdownDescription: "The Marathon cluster.",
				Attributes: map[string]schema.Attribute{
					"url":      text("Marathon's URL, with its path prefix if it has one. Defaults to `MARATHON_URL`."),
					"username": text("The user for basic authentication. Defaults to `MARATHON_USERNAME`."),
					"password": secret("The password for basic authentication. Defaults to `MARATHON_PASSWORD`."),
				},
			},
		},
	}
}

// connections opens each backend's client on first use, and only once.
type connections struct {
	docker   func() (*docker.Engine, error)
	nomad    func() (*nomad.Jobs, error)
	marathon func() (*marathon.Apps, error)
}

func readSettings(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) *connections {
	dockerBlock := readBlock(ctx, config, "docker", diags)
	dockerConfig := docker.Config{Host: dockerBlock.address("host"), Context: dockerBlock.address("context")}
	if dockerConfig.Host != "" && dockerConfig.Context != "" {
		dockerBlock.refuse("context", "A context has its own host, so set only one of host and context.")
	}

	nomadBlock := readBlock(ctx, config, "nomad", diags)
	nomadConfig := nomad.Config{Address: nomadBlock.address("address"), Token: nomadBlock.text("token"), Region: nomadBlock.text("region")}
	if mhz, _ := nomadBlock.value.Attributes()["mhz_per_cpu"].(types.Int64); !mhz.IsNull() && !mhz.IsUnknown() {
		if nomadConfig.MHzPerCPU = mhz.ValueInt64(); nomadConfig.MHzPerCPU < nomad.DefaultMHzPerCPU {
			nomadBlock.refuse("mhz_per_cpu", fmt.Sprintf("It must be %d or more, so that every value of cpus has its own number of MHz.", nomad.DefaultMHzPerCPU))
		}
	}

	marathonBlock := readBlock(ctx, config, "marathon", diags)
	marathonConfig := marathon.Config{URL: marathonBlock.address("url"), Username: marathonBlock.text("username"), Password: marathonBlock.text("password")}

	return &connections{
		docker:   lazily(dockerBlock, dockerConfig, docker.Connect),
		nomad:    lazily(nomadBlock, nomadConfig, nomad.Connect),
		marathon: lazily(marathonBlock, marathonConfig, marathon.Connect),
	}
}

// errSettingsUnknown keeps an address that is not yet known from falling back to a default one.
var errSettingsUnknown = errors.New("depends on values that are not known until apply")

func lazily[Config, Client any](block settingsBlock, config Config, connect func(Config) (*Client, error)) func() (*Client, error) {
	return sync.OnceValues(func() (*Client, error) {
		if !block.known() {
			return nil, fmt.Errorf("the provider's %s block %w", block.name, errSettingsUnknown)
		}
		return connect(config)
	})
}

// settingsBlock is one backend's part of the provider block.
type settingsBlock struct {
	name  string
	value types.Object
	diags *diag.Diagnostics
}

func readBlock(ctx context.Context, config tfsdk.Config, name string, diags *diag.Diagnostics) settingsBlock {
	block := settingsBlock{name: name, diags: diags}
	diags.Append(config.GetAttribute(ctx, path.Root(name), &block.value)...)
	return block
}

func (b settingsBlock) known() bool {
	for _, value := range b.value.Attributes() {
		if value.IsUnknown() {
			return false
		}
	}
	return !b.value.IsUnknown()
}

func (b settingsBlock) text(name string) string {
	value, _ := b.value.Attributes()[name].(types.String)
	return value.ValueString()
}

// address refuses the empty string: a value that went missing must not choose the default backend.
func (b settingsBlock) address(name string) string {
	if types.StringValue("").Equal(b.value.Attributes()[name]) {
		b.refuse(name, "It is empty. Give an address, or use null for the default.")
	}
	return b.text(name)
}

func (b settingsBlock) refuse(name, message string) {
	b.diags.AddAttributeError(path.Root(b.name).AtName(name), "Invalid "+b.name+"."+name, message)
}
