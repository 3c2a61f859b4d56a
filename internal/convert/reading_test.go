package convert_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/convert"
)

func TestAGroupsAnswerListsPodsByTheirStatus(t *testing.T) {
	const answer = `{"id": "/", "pods": [{"id": "/shop", "status": "STABLE", "instances": [], "spec": {"id": "/shop", "scaling": {"instances": 2},
		"containers": [{"name": "web", "resources": {}, "image": {"kind": "DOCKER", "id": "nginx:1.27"}}]}}]}`
	run(t, convert.Input{Text: []byte(answer)}, convert.Swarm).writes(`name = "shop"`, `image = "nginx:1.27" replicas = 2`)
}

func TestAGroupsRelativeDependencyStartsFromItself(t *testing.T) {
	const group = `{"id": "/shop", "groups": [{"id": "data", "apps": [{"id": "db", "cmd": "store"}]},
		{"id": "front", "dependencies": ["../data"], "apps": [{"id": "web", "cmd": "serve"}]}]}`
	run(t, convert.Input{Text: []byte(group)}, convert.Nomad).writes(`depends_on = [workload_nomad_job.shop_data_db]`)
}

func TestAnEnvFileThatRefersToUnsetVariablesIsALoss(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"web.env": "HOST=db\nNEAR=${HOST}\nLEVEL=${UNSET:-info}\nLITERAL='$UNSET'\nMODE=${UNSET}\nBARE\nURL=postgres://db/${UNSET}\nPASSWORD=ab$hunter2\n",
	})
	const file = `services: {web: {image: nginx, env_file: web.env, environment: {MODE: prod}}}`
	c := run(t, convert.Input{Folder: folder, Text: []byte(file)}, convert.Docker)
	c.writes(`NEAR = "db"`, `LEVEL = "info"`, `LITERAL = "$UNSET"`, `MODE = "prod"`, `URL = "postgres://db/"`)
	c.loses("BARE is left out", "URL in web.env refers to a variable that is not set", "PASSWORD in web.env refers")
	if len(c.Losses) != 3 || strings.Contains(c.text, "hunter2") {
		t.Errorf("there are other losses, or a part of the password shows:\n%s", c.text)
	}
}

func TestAClientsPasswordOptionBecomesAVariable(t *testing.T) {
	const file = `name: shop
services:
  db: {image: mysql, healthcheck: {test: [CMD, mysqladmin, ping, -u, root, -phunter2]}, command: [serve, -port]}
  cache: {image: redis, healthcheck: {test: [CMD, redis-cli, -a, hunter2, ping]}, environment: {DSN: "https://hunter2hunter2hunter2hunter2hunter2@sentry/1"}}
  web: {image: nginx, healthcheck: {test: "curl -f -u me:hunter2 http://localhost && mysql -p$$PASSWORD && mkdir -pv /a"}}
  queue: {image: rabbitmq, environment: {RABBITMQ_ERLANG_COOKIE: hunter2}, command: [run, -u, "1000:1000"]}`
	c := run(t, convert.Input{Folder: t.TempDir(), Text: []byte(file)}, convert.Docker)
	c.writes(`"root", "-p${var.shop_cache_command}"`, `"-a", var.shop_cache_command, "ping"`, `["serve", "-port"]`, `["run", "-u", "1000:1000"]`,
		`curl -f -u me:${var.shop_cache_command} http://localhost && mysql -p$PASSWORD && mkdir -pv /a`)
	if strings.Contains(c.text, "hunter2") {
		t.Errorf("a secret shows:\n%s", c.text)
	}
}

func TestARefusalNamesItsCauseAndQuotesNoSecret(t *testing.T) {
	folder := folderWith(t, map[string]string{"brace.env": "PASSWORD=hunter2${\n", "raw.env": "hunter2 x=1\n"})
	for cause, input := range map[string]convert.Input{
		"environment.PASSWORD":      {Text: []byte(`services: {web: {image: nginx, environment: {PASSWORD: "hunter2${"}}}`)},
		"brace.env: a value has":    {Text: []byte(`services: {web: {image: nginx, env_file: brace.env}}`)},
		"raw.env: a line is not":    {Text: []byte(`services: {web: {image: nginx, env_file: [{path: raw.env, format: raw}]}}`)},
		"this line has a tab":       {Text: []byte("services:\n\tweb:\n\t\timage: nginx\n")},
		"--var is only for a Nomad": {Text: []byte(`services: {web: {image: "nginx:${TAG:-1}"}}`), Variables: core.Variables{"TAG": "2"}},
	} {
		input.Name, input.Folder = "in", folder
		_, err := convert.Convert(t.Context(), input, convert.Docker)
		if message := fmt.Sprint(err); !strings.Contains(message, cause) || strings.Contains(message, "hunter2") {
			t.Errorf("%s gives %q, and not %q", input.Text, message, cause)
		}
	}
}
