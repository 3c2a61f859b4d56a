package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-workload/backends/docker/engine"
)

func dockerSettingsSchema() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "The Docker Engine, or a Swarm manager. Unset, it is the one that the docker CLI would use.",
		Attributes: map[string]schema.Attribute{
			"host": textSetting("The engine's address, such as `unix:///var/run/docker.sock`, `tcp://10.0.0.7:2376` or `ssh://deploy@10.0.0.7`. " +
				"Defaults to `DOCKER_HOST`, then `DOCKER_CONTEXT`, then the current Docker context, then the local socket."),
			"context":     textSetting("A Docker context to use, in place of `host`."),
			"config_file": textSetting("The path of a `config.json` to take registry credentials from. Defaults to the docker CLI's own."),
		},
		Blocks: map[string]schema.Block{
			"tls": schema.SingleNestedBlock{
				MarkdownDescription: "Turns on TLS for a `tcp://` address. Without it, TLS follows the context, or `DOCKER_TLS_VERIFY` and `DOCKER_CERT_PATH`.",
				Attributes: map[string]schema.Attribute{
					"cert_path": textSetting("A folder with `ca.pem` and, for a client certificate, `cert.pem` and `key.pem`. In place of `ca`, `cert` and `key`."),
					"ca":        textSetting("The CA that signed the engine's certificate, as PEM. Defaults to the system's CAs."),
					"cert":      textSetting("The client certificate, as PEM."),
					"key":       secretSetting("The client certificate's key, as PEM."),
					"verify":    schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether to check the engine's certificate. Defaults to `true`."},
				},
			},
			"ssh": schema.SingleNestedBlock{
				MarkdownDescription: "Settings for an `ssh://` address. Without them, ssh uses its own configuration, agent and known hosts.",
				Attributes: map[string]schema.Attribute{
					"private_key": secretSetting("The text of a private key without a passphrase. It is never written to disk."),
					"host_key":    textSetting("The server's public keys, one a line, such as `ssh-ed25519 AAAA...`. They take the place of the known hosts."),
					"options": schema.ListAttribute{Optional: true, ElementType: types.StringType,
						MarkdownDescription: "Further arguments for ssh, such as `[\"-o\", \"ProxyJump=bastion\"]`."},
				},
			},
			"registry": schema.ListNestedBlock{
				MarkdownDescription: "A registry's login. It takes precedence over `config.json` and credential helpers.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					"address":  schema.StringAttribute{Required: true, MarkdownDescription: "The registry's host, such as `ghcr.io` or `docker.io`."},
					"username": schema.StringAttribute{Required: true, MarkdownDescription: "The user's name."},
					"password": schema.StringAttribute{Required: true, Sensitive: true, MarkdownDescription: "The password or access token."},
				}},
			},
		},
	}
}

func readDockerSettings(block settingsBlock) engine.Config {
	config := engine.Config{Host: block.address("host"), Context: block.address("context"), ConfigFile: block.filled("config_file")}
	if config.Host != "" && config.Context != "" {
		block.refuse("context", "A context has its own host, so set only one of host and context.")
	}
	if tls, present := block.nested("tls"); present {
		config.TLS = &engine.TLS{
			CertPath: tls.filled("cert_path"), CA: tls.filled("ca"), Cert: tls.filled("cert"), Key: tls.filled("key"),
			SkipVerify: tls.isFalse("verify"),
		}
	}
	if ssh, present := block.nested("ssh"); present {
		config.SSH = &engine.SSH{PrivateKey: ssh.filled("private_key"), HostKey: ssh.filled("host_key"), Options: ssh.texts("options")}
	}
	for _, registry := range block.repeated("registry") {
		config.Logins = append(config.Logins, engine.Login{Address: registry.filled("address"), Username: registry.filled("username"), Password: registry.filled("password")})
	}
	if block.known() && !block.diags.HasError() {
		if err := config.Check(); err != nil {
			block.diags.AddAttributeError(block.path, "Invalid docker block", "In the provider block, "+err.Error()+".")
		}
	}
	return config
}
