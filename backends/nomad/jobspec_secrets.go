package nomad

import (
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// secretVariablesLabel, in each group's meta, names the secret variables of the jobspec. The stored
// source names them too, but Nomad forgets that after six versions, which an autoscaler soon makes.
const secretVariablesLabel = core.ReservedLabelPrefix + "secret-variables"

func notedSecretVariables(job *api.Job) []string {
	return strings.Fields(groupNote(job, secretVariablesLabel))
}

// forgottenSource stands for a jobspec with secret variables that Nomad no longer has. The live job's JSON would show them.
func forgottenSource(names []string) core.StoredSource {
	return core.StoredSource{
		Text:        "# Nomad no longer has this job's source, which had secret variables (" + strings.Join(names, ", ") + "). Put the jobspec here.\n",
		SecretNames: names,
	}
}
