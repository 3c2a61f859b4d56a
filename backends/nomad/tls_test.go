package nomad_test

import (
	"os"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestTheVariablesMayNameCertificatesThatWindowsSaved(t *testing.T) {
	t.Parallel()
	agent := startSecuredAgent(t)
	f := agent.folder(t, agent.token)
	for variable, name := range map[string]string{"NOMAD_CACERT": "ca.pem", "NOMAD_CLIENT_CERT": "cert.pem", "NOMAD_CLIENT_KEY": "key.pem"} {
		text, err := os.ReadFile(clitest.AccessFolder(t) + "/" + name)
		clitest.Must(t, err)
		f.WriteFile(name, "\uFEFF"+strings.ReplaceAll(string(text), "\n", "\r\n"))
		f.Setenv(variable, f.Path(name))
	}
	f.Write("resource \"workload_nomad_job\" \"it\" {\nname = \"it\"\nimage = \"web:1\"\nreplicas = 0\n}")
	f.Apply()
	if got := agent.held(t, "it", "Region"); got != "north" {
		t.Errorf("the job is in %q", got)
	}

	f.WriteFile("ca.pem", "")
	clitest.ExpectMentions(t, f.RunFails("plan"), "NOMAD_CACERT", "is empty")
}
