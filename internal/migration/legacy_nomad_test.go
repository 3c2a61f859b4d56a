package migration_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

// hashicorp/nomad cannot be built without Nomad's main module. So these tests write to Nomad as it
// does, and write its state from the schema in its source. The CLI wants a provider installed for
// that state, but asks it only for its schema, so another provider's binary stands in.

type legacyAttributes = map[string]any

func (f *legacyFolder) writeNomadState(resources map[string]legacyAttributes) {
	var stored []any
	for address, attributes := range resources {
		kind, name, _ := strings.Cut(address, ".")
		stored = append(stored, map[string]any{
			"mode": "managed", "type": kind, "name": name, "provider": `provider["registry.terraform.io/hashicorp/nomad"]`,
			"instances": []any{map[string]any{"schema_version": 0, "attributes": attributes}},
		})
	}
	f.WriteFile(clitest.StateFile, legacyJSON(f.t, map[string]any{"version": 4, "terraform_version": "1.8.0", "serial": 1, "lineage": f.name, "resources": stored}))
}

func legacyJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	legacyMust(t, err)
	return string(text)
}

func legacyMust(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fromNomadProvider returns a folder whose state has a namespace, a variable, a job from HCL and one from JSON.
func fromNomadProvider(t *testing.T, cli clitest.CLI) (*legacyFolder, *api.Client) {
	standIn := clitest.Kreuzwerker(t, "3.0.2")
	standIn.Source = "hashicorp/nomad"
	f := newLegacyFolder(t, cli, standIn)
	f.Setenv("NOMAD_ADDR", clitest.NomadAddress(t))
	client, err := api.NewClient(&api.Config{Address: clitest.NomadAddress(t), Namespace: f.name})
	legacyMust(t, err)
	_, err = client.Namespaces().Register(&api.Namespace{Name: f.name, Description: "edition 1"}, nil)
	legacyMust(t, err)
	t.Cleanup(func() {
		// After a destroy, these find nothing.
		_, _, _ = client.Jobs().Deregister("web", true, nil)
		_, _, _ = client.Jobs().Deregister("nightly", true, nil)
		_, _ = client.Variables().Delete("nomad/jobs/web", nil)
		_, _ = client.Namespaces().Delete(f.name, nil)
	})
	items := map[string]string{"edition": "1", "password": legacyPassword}
	_, _, err = client.Variables().Create(&api.Variable{Namespace: f.name, Path: "nomad/jobs/web", Items: items}, nil)
	legacyMust(t, err)

	hcl, image := f.read("testdata/legacy/web.nomad.hcl"), clitest.Registry(t)+"/lab/web:1"
	vars := map[string]string{"name": f.name, "image": image, "edition": "1", "password": legacyPassword, "token": legacyPassword + "-token"}
	web, err := client.Jobs().ParseHCLOpts(&api.JobsParseRequest{JobHCL: hcl, Variables: legacyJSON(t, vars)})
	legacyMust(t, err)
	_, _, err = client.Jobs().RegisterOpts(web, &api.RegisterOptions{Submission: &api.JobSubmission{Source: hcl, Format: "hcl2", VariableFlags: vars}}, nil)
	legacyMust(t, err)

	text := fmt.Sprintf(`{"ID": "nightly", "Type": "batch", "Periodic": {"Spec": "0 0 29 2 *", "SpecType": "cron"},
	  "TaskGroups": [{"Name": "run", "Tasks": [{"Name": "run", "Driver": "docker", "Config": {"image": %q}}]}]}`, image)
	var nightly api.Job
	legacyMust(t, json.Unmarshal([]byte(text), &nightly))
	_, _, err = client.Jobs().RegisterOpts(&nightly, &api.RegisterOptions{Submission: &api.JobSubmission{Source: text, Format: "json"}}, nil)
	legacyMust(t, err)

	f.WriteFile("variables.tf", f.read("testdata/legacy/variables.tf"))
	f.WriteFile("web.nomad.hcl", hcl)
	f.WriteFile("nightly.json", text)
	f.writeNomadState(map[string]legacyAttributes{
		"nomad_namespace.shop": {"id": f.name, "name": f.name, "description": "edition 1", "quota": "", "meta": nil, "capabilities": []any{}},
		"nomad_variable.web":   {"id": "nomad/jobs/web@" + f.name, "path": "nomad/jobs/web", "namespace": f.name, "items": items, "items_wo": nil},
		"nomad_job.web": {
			"id": "web", "name": "web", "namespace": f.name, "region": "global", "type": "service", "jobspec": hcl, "json": nil, "modify_index": "12",
			"hcl2": []any{map[string]any{"allow_fs": false, "vars": vars}}, "detach": true, "deregister_on_destroy": true, "purge_on_destroy": nil,
		},
		"nomad_job.nightly": {
			"id": "nightly", "name": "nightly", "namespace": f.name, "region": "global", "type": "batch", "jobspec": text, "json": true,
			"hcl2": []any{}, "detach": true, "deregister_on_destroy": false, "purge_on_destroy": true,
		},
	})
	clitest.Eventually(t, func() error {
		deployment, _, err := client.Jobs().LatestDeployment("web", nil)
		if err == nil && (deployment == nil || deployment.Status != api.DeploymentStatusSuccessful) {
			err = fmt.Errorf("the deployment is %+v", deployment)
		}
		return err
	})
	return f, client
}

func TestJobsComeFromTheNomadProviderWithoutANewVersion(t *testing.T) {
	t.Parallel()
	for _, cli := range []clitest.CLI{clitest.Terraform, clitest.OpenTofu} {
		t.Run(string(cli), func(t *testing.T) {
			t.Parallel()
			f, client := fromNomadProvider(t, cli)
			held := func() (web *api.Job, variable *api.Variable, indexes string) {
				web, _, err := client.Jobs().Info("web", nil)
				legacyMust(t, err)
				nightly, _, err := client.Jobs().Info("nightly", nil)
				legacyMust(t, err)
				variable, _, err = client.Variables().Read("nomad/jobs/web", nil)
				legacyMust(t, err)
				return web, variable, fmt.Sprint(*web.Version, *web.JobModifyIndex, *nightly.JobModifyIndex, variable.ModifyIndex)
			}
			_, _, before := held()
			after := f.read("testdata/legacy/nomad_after.tf")

			// The older provider would have taken the namespace from its own settings.
			f.moveTo(strings.Replace(after, "namespace        = workload_nomad_namespace.shop.name", "", 1))
			f.Run("init")
			f.expectMentions(f.ApplyFails(), fmt.Sprintf("Set namespace = %q", f.name))

			f.moveTo(strings.Replace(after, "purge_on_destroy = true", "lifecycle { ignore_changes = [jobspec] }", 1))
			f.expectMentions(f.RunFails("plan"), "Apply the move without ignore_changes")

			f.moveTo(after)
			f.expectMentions(f.ApplyFails("-refresh=false"), "Plan once without -refresh=false")
			plan := f.planHarmless()
			if nightly := plan.Change("workload_nomad_jobspec.nightly"); nightly.Before.(legacyAttributes)["keep_on_destroy"] != true {
				t.Errorf("deregister_on_destroy = false did not come along\n%s", plan.Text)
			}
			if strings.Contains(plan.Text, "differs from its new configuration") {
				t.Errorf("a job seems to differ\n%s", plan.Text)
			}
			plan.Apply()
			f.ExpectEmptyPlan()
			_, _, indexes := held()
			f.expect("the versions and indexes after the move", indexes, before)
			if strings.Contains(f.ReadFile(clitest.StateFile), legacyPassword+"-token") {
				t.Error("a write-only value is still in state")
			}

			f.Setenv("TF_VAR_edition", "2")
			f.Apply()
			web, variable, _ := held()
			env := web.TaskGroups[0].Tasks[0].Env
			f.expect("the job and the variable after an edit", fmt.Sprintln(env["EDITION"], env["TOKEN"], variable.Items),
				fmt.Sprintf("2 %s-token map[edition:2 password:%[1]s]\n", legacyPassword))
			f.Destroy()
		})
	}
}
