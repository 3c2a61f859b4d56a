package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/net/http/httpguts"

	"terraform-provider-workload/backends/nomad"
)

func nomadSettingsSchema() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "The Nomad cluster. Unset, it is the one that the nomad CLI would use. `NOMAD_NAMESPACE` is never read.",
		Attributes: map[string]schema.Attribute{
			"address": textSetting("The agent's URL. Defaults to `NOMAD_ADDR`, then `http://127.0.0.1:4646`."),
			"token":   secretSetting("An ACL token. Defaults to `NOMAD_TOKEN`."),
			"region":  textSetting("Defaults to `NOMAD_REGION`, then the agent's own."),
			"headers": schema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType,
				MarkdownDescription: "HTTP headers to send with every request, as for a proxy in front of the agent."},
			"mhz_per_cpu": schema.Int64Attribute{Optional: true,
				MarkdownDescription: fmt.Sprintf("The MHz that one of a job's `cpus` stands for. Defaults to `%d`, which is also the least.", nomad.DefaultMHzPerCPU)},
		},
		Blocks: map[string]schema.Block{
			"tls": schema.SingleNestedBlock{
				MarkdownDescription: "TLS for an `https://` address. Without it, TLS follows `NOMAD_CACERT`, `NOMAD_CLIENT_CERT` and the nomad CLI's other variables.",
				Attributes: map[string]schema.Attribute{
					"ca":          textSetting("The CA that signed the agent's certificate, as PEM. Defaults to the system's CAs."),
					"cert":        textSetting("The client certificate, as PEM."),
					"key":         secretSetting("The client certificate's key, as PEM."),
					"server_name": textSetting("The name to expect in the agent's certificate, such as `server.global.nomad`. Defaults to the address's host."),
					"verify":      schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether to check the agent's certificate. Defaults to `true`."},
				},
			},
		},
	}
}

func readNomadSettings(block settingsBlock) nomad.Config {
	config := nomad.Config{Address: block.address("address"), Token: block.text("token"), Region: block.text("region"), Headers: map[string]string{}}
	if mhz, _ := block.value.Attributes()["mhz_per_cpu"].(types.Int64); !mhz.IsNull() && !mhz.IsUnknown() {
		if config.MHzPerCPU = mhz.ValueInt64(); config.MHzPerCPU < nomad.DefaultMHzPerCPU {
			block.refuse("mhz_per_cpu", fmt.Sprintf("It must be %d or more, so that every value of cpus has its own number of MHz.", nomad.DefaultMHzPerCPU))
		}
	}
	headers, _ := block.value.Attributes()["headers"].(types.Map)
	for name, element := range headers.Elements() {
		value, _ := element.(types.String)
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value.ValueString()) {
			block.refuse("headers", fmt.Sprintf("%q is not a header's name, or its value holds a line break. Use trimspace() on a value from a file.", name))
		} else if !value.IsNull() {
			config.Headers[name] = value.ValueString()
		}
	}
	if tls, present := block.nested("tls"); present {
		config.TLS = &nomad.TLS{
			CA: tls.filled("ca"), Cert: tls.filled("cert"), Key: tls.filled("key"), ServerName: tls.filled("server_name"),
			SkipVerify: tls.isFalse("verify"),
		}
		if tls.known() && (config.TLS.Cert == "") != (config.TLS.Key == "") {
			tls.refuse("cert", "cert and key go together. Set both or neither.")
		}
	}
	return config
}
