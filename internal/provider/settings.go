package provider

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
)

func textSetting(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func secretSetting(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
}

func settingsSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Runs containers on Docker, Swarm, Nomad and Marathon from one workload body.",
		Blocks: map[string]schema.Block{
			"docker":   dockerSettingsSchema(),
			"nomad":    nomadSettingsSchema(),
			"marathon": marathonSettingsSchema(),
		},
	}
}

// connections opens each backend's client on first use, and only once.
type connections struct {
	docker   func() (*docker.Engine, error)
	nomad    func() (*nomad.Jobs, error)
	marathon func() (*marathon.Apps, error)

	// Terraform configures the provider anew for each plan, so what is read ahead serves no other.
	workloadsAhead core.ReadAhead[*core.Observed]
	documentsAhead core.ReadAhead[*core.StoredDocument]

	// created has, as its keys, the supporting objects that this apply has made.
	created sync.Map
}

func readSettings(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) *connections {
	dockerBlock := readBlock(ctx, config, "docker", diags)
	dockerConfig := readDockerSettings(dockerBlock)

	nomadBlock := readBlock(ctx, config, "nomad", diags)
	nomadConfig := readNomadSettings(nomadBlock)

	marathonBlock := readBlock(ctx, config, "marathon", diags)
	marathonConfig := readMarathonSettings(marathonBlock)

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
			return nil, fmt.Errorf("the provider's %s block %w", block.path, errSettingsUnknown)
		}
		client, err := connect(config)
		if closer, ok := any(client).(io.Closer); ok && err == nil {
			opened.Store(closer, nil)
		}
		return client, err
	})
}

// opened has, as its keys, every io.Closer that lazily made.
var opened sync.Map

// CloseConnections releases what the backends' clients hold outside the process. Call it before exiting.
func CloseConnections() {
	for closer := range opened.Range {
		_ = closer.(io.Closer).Close() // The CLI has hung up, so there is nobody to tell.
	}
}
