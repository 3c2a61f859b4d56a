package nomad_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

// securedAgent is a server of one test's own, in the region "north", that demands
// a client certificate and a token. It has no node, and never contacts Vault.
type securedAgent struct {
	// client has the management token.
	client *api.Client
	token  string
}

// listenerConfig is a lone server on three given ports.
const listenerConfig = `
bind_addr = "127.0.0.1"
ports {
  http = %[1]d
  rpc  = %[2]d
  serf = %[3]d
}
advertise {
  http = "127.0.0.1"
  rpc  = "127.0.0.1"
  serf = "127.0.0.1"
}
server {
  enabled          = true
  bootstrap_expect = 1
}`

const securedAgentConfig = listenerConfig + `
region = "north"
acl { enabled = true }
limits { https_handshake_timeout = "2m" }
vault {
  enabled = true
  address = "https://127.0.0.1:%[1]d"
  default_identity { aud = ["vault.io"] }
}
tls {
  http                = true
  verify_https_client = true
  ca_file             = "%[4]s/ca.pem"
  cert_file           = "%[4]s/engine.pem"
  key_file            = "%[4]s/engine-key.pem"
}`

func startSecuredAgent(t *testing.T) (agent securedAgent) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	access, dir, port := clitest.AccessFolder(t), t.TempDir(), clitest.ReservePort(t)
	config := fmt.Appendf(nil, securedAgentConfig, port, clitest.ReservePort(t), clitest.ReservePort(t), access)
	must(os.WriteFile(filepath.Join(dir, "agent.hcl"), config, 0o600))
	server := exec.CommandContext(t.Context(), "nomad", "agent", "-config", "../../lab/nomad.hcl", "-config", filepath.Join(dir, "agent.hcl"), "-data-dir", filepath.Join(dir, "data"))
	var log bytes.Buffer
	server.Stdout, server.Stderr = &log, &log
	must(server.Start())
	t.Cleanup(func() {
		// The end of the test's context has killed it.
		if _ = server.Wait(); agent.token == "" {
			t.Log(log.String())
		}
	})

	var err error
	agent.client, err = api.NewClient(&api.Config{
		Address:   fmt.Sprintf("https://127.0.0.1:%d", port),
		TLSConfig: &api.TLSConfig{CACert: access + "/ca.pem", ClientCert: access + "/cert.pem", ClientKey: access + "/key.pem"},
	})
	must(err)
	clitest.Eventually(t, func() error {
		token, _, err := agent.client.ACLTokens().Bootstrap(nil)
		if err == nil {
			agent.token = token.SecretID
		}
		return err
	})
	agent.client.SetSecretID(agent.token)
	return agent
}

// tokenFor returns a token with one of Nomad's coarse policies on the default namespace and on volumes.
func (a securedAgent) tokenFor(t *testing.T, policy string) string {
	t.Helper()
	rules := fmt.Sprintf("namespace \"default\" { policy = %q }\nhost_volume \"*\" { policy = %[1]q }\nplugin { policy = \"read\" }", policy)
	_, err := a.client.ACLPolicies().Upsert(&api.ACLPolicy{Name: policy, Rules: rules}, nil)
	if err != nil {
		t.Fatal(err)
	}
	token, _, err := a.client.ACLTokens().Create(&api.ACLToken{Type: "client", Policies: []string{policy}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return token.SecretID
}

// folder connects by the nomad CLI's variables.
func (a securedAgent) folder(t *testing.T, token string) *clitest.Folder {
	t.Helper()
	f, access := clitest.New(t, clitest.Terraform), clitest.AccessFolder(t)
	for name, value := range map[string]string{
		"NOMAD_ADDR": a.client.Address(), "NOMAD_TOKEN": token,
		"NOMAD_CACERT": access + "/ca.pem", "NOMAD_CLIENT_CERT": access + "/cert.pem", "NOMAD_CLIENT_KEY": access + "/key.pem",
	} {
		f.Setenv(name, value)
	}
	return f
}
