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
	f.copyExample("swarm-stack", "main.tf", "variables.tf")
	f.WriteFile("terraform.tfvars", fmt.Sprintf("stack = %q\nport = 0\ndata_node = %q\nimages = { proxy = %[3]q, app = %[3]q, database = %[3]q }",
		stack, f.docker("info", "--format", "{{.Name}}"), f.image("web:1")))
	f.Setenv("TF_VAR_database_password", "first-word")
	f.Apply()
	f.ExpectEmptyPlan()
	f.name = stack + "_proxy"
	f.expectMentions(f.inTasks("cat /etc/nginx/conf.d/default.conf"), "proxy_pass http://app;")
	f.name = stack + "_app"
	f.expect("what the app sees", f.inTasks(fetch("$WORDPRESS_DB_HOST")+"; cat $WORDPRESS_DB_PASSWORD_FILE"), "web 1\nfirst-word")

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

func TestTheHomeServerExampleRuns(t *testing.T) {
	f := newContainer(t)
	stack := f.name
	f.copyExample("home-server", "main.tf", "variables.tf", "proxy.conf")
	f.WriteFile("terraform.tfvars", fmt.Sprintf("stack = %q\nport = 0\ndatabase_check = [\"true\"]\nimages = { proxy = %[2]q, app = %[2]q, database = %[2]q }", stack, f.image("web:1")))
	f.Setenv("TF_VAR_database_password", "pass-word")
	f.Apply()
	f.ExpectEmptyPlan()
	f.name = stack + "_proxy"
	f.expect("what the proxy sees", f.inside("wget -qO- http://app; grep -c proxy_pass /etc/nginx/conf.d/default.conf; ls /sys/class/net | grep -c eth"), "web 1\n1\n1")
	f.name = stack + "_app"
	f.expect("what the app sees", f.inside(fetch("$POSTGRES_HOST")+"; echo $POSTGRES_PASSWORD"), "web 1\npass-word")

	f.Destroy()
	f.name = stack
	f.expect("networks after a destroy", f.docker("network", "ls", "--quiet", "--filter", "name="+stack), "")
	f.docker("volume", "rm", stack+"_app", stack+"_database")
}

func (f *fixture) copyExample(example string, files ...string) {
	for _, name := range files {
		text, err := os.ReadFile(filepath.Join("../../examples", example, name))
		if err != nil {
			f.t.Fatal(err)
		}
		f.WriteFile(name, string(text))
	}
}
