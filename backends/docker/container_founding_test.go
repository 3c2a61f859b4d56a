package docker_test

import (
	"fmt"
	"strings"
	"testing"
)

// network creates a network for the test's lifetime.
func (f *fixture) network(suffix string, options ...string) string {
	name := f.name + suffix
	f.docker(append(append([]string{"network", "create"}, options...), name)...)
	f.t.Cleanup(func() {
		f.docker("rm", "--force", f.name)
		f.docker("network", "rm", name)
	})
	return name
}

func (f *fixture) inside(script string) string {
	f.t.Helper()
	return f.docker("exec", f.name, "sh", "-c", script)
}

func TestAContainerIsNotReplacedOnEveryPlan(t *testing.T) {
	f := newContainer(t)
	// The image supplies a user, a working folder, a command, variables, labels and a health check.
	f.WriteFile("Dockerfile", "FROM "+f.image("web:1")+"\nUSER 0:7\nHEALTHCHECK --interval=1s CMD true\n")
	f.WriteFile(".dockerignore", "*")
	f.docker("build", "--quiet", "--no-cache", "--tag", f.name, f.Path("."))
	configure := func(override string) {
		f.Write(fmt.Sprintf(`
			resource "workload_docker_network" "it" {
				name = %[1]q
				ipv6 = true
				ipam { subnet = "1adf:8a37:824f:47d2::2:0/112" }
			}
			resource "workload_docker_container" "it" {
				name    = %[1]q
				image   = %[1]q
				command = []
				labels  = {}
				%[2]s
				dns {
					servers = []
					search  = []
				}
				resources { memory = "64m" }
				network { name = workload_docker_network.it.name }
				file {
					path    = "/etc/app.conf"
					content = "a=1\n"
				}
				docker { groups = [] }
			}`, f.name, override))
	}
	t.Cleanup(f.Destroy)
	for _, step := range []struct{ override, want string }{{"", "1 7"}, {"env = { FROM_IMAGE = \"mine\" }\nuser = \"0:8\"", "mine 8"}, {"", "1 7"}} {
		configure(step.override)
		f.Apply()
		f.ExpectEmptyPlan()
		f.expect("the variable and the group", f.inside("echo $FROM_IMAGE $(id -g)"), step.want)
	}

	// The tag moves on, and the container's image is left without a name.
	f.docker("tag", f.image("web:2"), f.name)
	f.ExpectEmptyPlan()
}

func TestBlocksOverUnknownValuesApplyAtOnce(t *testing.T) {
	f := newContainer(t)
	first, second := f.network("-1"), f.network("-2")
	f.WriteFile("source", "copied")
	configure := func(round int) {
		f.Write(fmt.Sprintf(`
			resource "terraform_data" "later" {
				input = { round = %d, ports = [80, 81], networks = [%q, %q], files = { "/a" = "one", "/b" = "two" }, source = "source" }
			}
			locals { later = terraform_data.later.output }
			resource "workload_docker_container" "it" {
				name       = %q
				image      = %q
				hosts      = { for name in local.later.networks : name => "10.0.0.1" }
				secret_env = { ROUND = local.later.round }
				dynamic "port" {
					for_each = local.later.ports
					content { container = port.value }
				}
				dynamic "network" {
					for_each = local.later.networks
					content { name = network.value }
				}
				dynamic "file" {
					for_each = local.later.files
					content {
						path    = file.key
						content = file.value
					}
				}
				file {
					path   = "/c"
					source = local.later.source
				}
				docker {
					dynamic "ulimit" {
						for_each = local.later.ports
						content {
							name = ulimit.key == 0 ? "nofile" : "core"
							soft = ulimit.value
						}
					}
				}
			}`, round, first, second, f.name, f.image("web:1")))
	}
	for round := range 2 {
		configure(round)
		f.Apply()
		f.ExpectEmptyPlan()
		f.expect("inside", f.inside("echo $ROUND $(cat /a /b /c) $(ulimit -n) $(ls /sys/class/net | grep -c eth)"), fmt.Sprint(round, " onetwocopied 80 2"))
	}
	f.expect("the page", f.inside(fetch(f.State(f.address()).Attributes["addresses"].(map[string]any)[first].([]any)[0].(string))), "web 1")
}

func TestBadContainerInputFailsBeforeAnythingIsTouched(t *testing.T) {
	f := newContainer(t)
	for body, want := range map[string]string{
		"network { name = \"host\" }\nport { container = 80 }":                     "no port can be published",
		`mount { target = "/data" }`:                                               "has no source",
		"mount {\ntarget = \"/data\"\nsource = \"./data\"\n}":                      "abspath()",
		"file {\npath = \"/a\"\nsource = \"missing.conf\"\n}":                      "missing.conf",
		"file {\npath = \"/a\"\ncontent = \"a\"\nsource = \"main.tf\"\n}":          "exactly one of",
		"file {\npath = \"/a\"\ncontent = \"a\"\n}\nsecurity { read_only = true }": "read-only root",
		"file {\npath = \"/etc/resolv.conf\"\ncontent = \"a\"\n}":                  "Docker provides",
		`secret_env_wo = { A = "b" }`:                                              "secret_env_wo_version",
		`hosts = { db = "db.example.com" }`:                                        "not an IP address",
		"health {\ncommand = [\"true\"]\nstart_interval = \"1s\"\n}":               "health.start_interval",
		"mount {\ntarget = \"/d\"\nsource = \"v\"\nsubpath = \"s\"\n}":             "mount.subpath",
		"network {\nname = \"bridge\"\ngateway_priority = 1\n}":                    "network.gateway_priority",
		"docker {\nstorage_opts = { unheard_of = \"1\" }\n}":                       "unheard_of",
		"docker { platform = \"linux/s390x\" }\npull = \"never\"":                  "does not have the image",
	} {
		// The API version is pinned, so that the settings for newer engines are refused on any.
		f.Setenv("DOCKER_API_VERSION", "1.41")
		f.configure(f.image("web:1"), body)
		f.expectMentions(f.ApplyFails(), want)
		if left := f.docker("ps", "--all", "--quiet", "--filter", "name="+f.name); left != "" {
			t.Fatalf("a container was made for:\n%s", strings.TrimSpace(body))
		}
	}
}
