package docker_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestTheSwarmStackExampleRuns(t *testing.T) {
	f := newService(t)
	stack := f.name
	t.Cleanup(f.removeSwarmLeftovers(stack))
	for _, name := range []string{"main.tf", "variables.tf"} {
		text, err := os.ReadFile(filepath.Join("../../examples/swarm-stack", name))
		if err != nil {
			t.Fatal(err)
		}
		f.WriteFile(name, string(text))
	}
	f.WriteFile("terraform.tfvars", fmt.Sprintf("stack = %q\nport = 0\ndata_node = %q\nimages = { proxy = %[3]q, app = %[3]q, database = %[3]q }",
		stack, f.docker("info", "--format", "{{.Name}}"), f.image("web:1")))
	f.Setenv("TF_VAR_database_password", "first-word")
	f.Apply()
	f.ExpectEmptyPlan()
	f.name = stack + "_proxy"
	f.expectMentions(f.inTasks("cat /etc/nginx/conf.d/default.conf"), "proxy_pass http://app;")
	f.name = stack + "_app"
	f.expect("what the app sees", f.inTasks("wget -qO- http://$WORDPRESS_DB_HOST; cat $WORDPRESS_DB_PASSWORD_FILE"), "web 1\nfirst-word")

	// The rotation restarts the app in the same apply as a change that does not.
	f.WriteFile("override.tf", "resource \"workload_docker_service\" \"app\" {\nlabels = { tier = \"app\" }\n}")
	f.Setenv("TF_VAR_database_password", "second-word")
	f.Setenv("TF_VAR_database_password_version", "2")
	f.Apply()
	f.expect("the rotated password", f.inTasks("cat $WORDPRESS_DB_PASSWORD_FILE"), "second-word")

	f.Destroy()
	f.name = stack
	for _, kind := range []string{"service", "secret", "config", "network", "volume"} {
		f.expect(kind+"s after a destroy", f.docker(kind, "ls", "--quiet", "--filter", "name="+stack), "")
	}
}
