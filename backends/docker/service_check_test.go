package docker_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatSwarmWouldRefuseOrIgnoreFailsValidate(t *testing.T) {
	f := newService(t)
	cases := map[string]string{
		`no attribute "node.name"`:  "constraint {\nattribute = \"node.name\"\nvalue = \"a\"\n}",
		`cannot compare with "a=b"`: "constraint {\nattribute = \"node.id\"\nvalue = \"a=b\"\n}",
		"spreads only over labels":  `swarm { spread = ["zone"] }`,
		"is not a platform":         `swarm { platforms = ["linux"] }`,
		"needs a virtual address":   "port { container = 80 }\nswarm { endpoint_mode = \"dnsrr\" }",
		`cannot join "none"`:        `network { name = "none" }`,
		"takes no policy":           "mode = \"job\"\nrollout { parallelism = 2 }",
		`only for mode = "job"`:     "swarm { max_concurrent = 2 }",
		"not from 0 to 1":           "swarm {\nupdate { max_failure_ratio = 25 }\n}",
		"Set rollback = false":      "swarm {\nupdate { failure_action = \"continue\" }\n}",
		"is at /run/secrets/key":    serviceFiles("a", "b") + "\nswarm {\nsecret { name = \"key\" }\n}",
		"is larger than":            "file {\npath = \"/big\"\ncontent = format(\"%512000s\", \"\")\n}",
	}
	var config, said strings.Builder
	for _, body := range cases {
		fmt.Fprintf(&config, "resource %q \"r%d\" {\nname = \"web\"\nimage = \"web\"\n%s\n}\n", f.resourceType, config.Len(), body)
	}
	f.Write(config.String())
	for _, diagnostic := range f.Validate() {
		said.WriteString(diagnostic.Detail + "\n")
	}
	for want := range cases {
		f.expectMentions(said.String(), want)
	}
}

func TestASettingThatSwarmIsTooOldForIsAnError(t *testing.T) {
	f := newService(t)
	f.Setenv("DOCKER_API_VERSION", "1.40")
	for want, body := range map[string]string{
		"swarm.pids_limit needs Docker API 1.41":      "swarm { pids_limit = 50 }",
		"mount.subpath needs Docker API 1.45":         "mount {\nsource = \"data\"\ntarget = \"/data\"\nsubpath = \"a\"\n}",
		"health.start_interval needs Docker API 1.44": "health {\ncommand = [\"true\"]\nstart_interval = \"1s\"\n}",
	} {
		f.configure(f.image("web:1"), body)
		f.expectMentions(f.ApplyFails(), want)
	}
}
