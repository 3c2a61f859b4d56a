package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"terraform-provider-workload/backends/marathon"
)

func marathonSettingsSchema() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "The Marathon cluster, of version 1.4 or later.",
		Attributes: map[string]schema.Attribute{
			"url":      textSetting("Marathon's URL, with its path prefix if it has one, or several URLs of one cluster separated by commas. Defaults to `MARATHON_URL`."),
			"username": textSetting("The user for basic authentication. Defaults to `MARATHON_USERNAME`."),
			"password": secretSetting("The password for basic authentication. Defaults to `MARATHON_PASSWORD`."),
			"token":    secretSetting("A DC/OS token. Defaults to `MARATHON_TOKEN`."),
			"ca":       textSetting("The CA that signed the server's certificate, as PEM. Defaults to the system's CAs."),
		},
		Blocks: map[string]schema.Block{
			"login": schema.SingleNestedBlock{
				MarkdownDescription: "A DC/OS account to log in with, and again when its token expires.",
				Attributes: map[string]schema.Attribute{
					"uid":         textSetting("The user or service account."),
					"password":    secretSetting("A user's password."),
					"private_key": secretSetting("A service account's RSA key, as PEM."),
				},
			},
		},
	}
}

func readMarathonSettings(block settingsBlock) marathon.Config {
	config := marathon.Config{
		URL: block.address("url"), Username: block.text("username"), Password: block.text("password"),
		Token: block.filled("token"), CA: block.filled("ca"),
	}
	login, logsIn := block.nested("login")
	if logsIn {
		config.Login = marathon.Login{UID: login.text("uid"), Password: login.filled("password"), PrivateKey: login.filled("private_key")}
		if login.known() && (config.Login.UID == "" || (config.Login.Password == "") == (config.Login.PrivateKey == "")) {
			login.refuse("uid", "A login needs uid, and exactly one of password and private_key.")
		}
	}
	if config.Token != "" && (logsIn || config.Username != "") || logsIn && config.Username != "" {
		block.refuse("token", "username, token and login are three ways to authenticate. Keep one of them.")
	}
	return config
}
