package convert_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/convert"
)

const composeSample, marathonSample, nomadSample = "testdata/shop/compose.yaml", "testdata/group.json", "testdata/job.json"

var samples = map[string]string{"compose": composeSample, "marathon": marathonSample, "nomad": nomadSample}

func TestEverySourceValidatesForEveryTargetAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	configurations := map[string]string{}
	for kind, sample := range samples {
		for _, target := range convert.Targets {
			c := run(t, inputOf(t, sample), target)
			configurations[kind+"-to-"+string(target)] = c.text
			if strings.Contains(c.text+fmt.Sprint(c.Losses), "hunter2") {
				t.Errorf("a secret shows:\n%s", c.text)
			}
			if values := string(c.File.Values()); !strings.Contains(values, `"literal-hunter2"`) {
				t.Errorf("the values of %s lack the password:\n%s", sample, values)
			}
			if comments := strings.Count(c.text, "# convert: "); comments != len(c.Losses) {
				t.Errorf("%d losses have %d comments:\n%s", len(c.Losses), comments, c.text)
			}
		}
	}
	for _, cli := range []clitest.CLI{clitest.Terraform, clitest.OpenTofu} {
		validate(t, cli, configurations)
	}
}

// The definitions are not ours to commit, so MARATHON_DATA names their folder.
func TestEveryPublicMarathonDefinitionValidatesForNomad(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("MARATHON_DATA"), "../../../shared/data/marathon"), "apps/*.json"))
	if len(files) == 0 {
		t.Skip("the public definitions are not there; MARATHON_DATA names their folder")
	}
	configurations := map[string]string{}
	for _, file := range files {
		configurations[strings.TrimSuffix(filepath.Base(file), ".json")] = run(t, inputOf(t, file), convert.Nomad).text
	}
	validate(t, clitest.Terraform, configurations)
}

func TestComposeForDocker(t *testing.T) {
	input := inputOf(t, composeSample)
	input.Environment = map[string]string{"TAG": "1.28", "REGION": "eu"}
	c := run(t, input, convert.Docker)
	c.writes(`name = "front" image = "nginx:1.28"`, `MODE = "prod"`, `GREETING = "Grüß Gott, $${USER} %%{x} {{ name }}"`,
		`DATABASE_URL = "postgres://shop:${var.db_password}@db/shop"`, `POSTGRES_PASSWORD = var.db_password`, `REGION = var.region`,
		`name = workload_docker_network.shop_default.name aliases = ["web"]`, `source = workload_docker_volume.shop_data.name`,
		`container = "7000-7002" host = "7000-7002" protocol = "udp"`, `host_ip = "127.0.0.1"`, `shm_size = "128MiB"`, `mode = "job"`,
		fmt.Sprintf(`source = "%s/site"`, input.Folder), fmt.Sprintf(`secret_content = file("%s/tls.txt")`, input.Folder),
		`"migrate --password=${var.db_password} --to $${TARGET}"`, `interval = "30s"`,
		`depends_on = [workload_docker_container.shop_db, workload_docker_container.shop_migrate]`)
	c.loses("oom_score_adj is left out", "blkio_config.weight is left out", "x-team is left out", "build is left out",
		"The service debug is left out", "${TAG} is written out", `The rule on "node.role" is left out`)
}

func TestComposeForClusters(t *testing.T) {
	swarm := run(t, inputOf(t, composeSample), convert.Swarm)
	swarm.writes(`driver = "overlay"`, `tty = true`, `max_replicas_per_node = 1`, `attribute = "node.role" value = "worker"`,
		`SLOT = "{{.Task.ID}}"`, `{{\"{{\"}} name }}`, `container = 9000 publish = false`, `source = "shop_data"`)
	swarm.loses("docker.shm_size: Left out", "Port 9000 is not published", "REGION is left out")

	nomad := run(t, inputOf(t, composeSample), convert.Nomad)
	nomad.writes(`namespace = workload_nomad_namespace.shop.name`, `SLOT = "$${NOMAD_ALLOC_ID}"`, `attribute = "$${meta.disk}"`,
		`shell = "migrate --password=${var.db_password} --to $${TARGET}"`,
		`# convert: health: The command became an HTTP check, which comes from outside the container. health { http = "/up" port = 80`)
	nomad.loses("cannot reach this one by name", "There was no limit", `GREETING holds "${"`)

	run(t, inputOf(t, composeSample), convert.Marathon).loses("mode: Left out", "file: Left out (/run/secrets/tls)")
}

func TestVariablesInIncludedAndExtendedFiles(t *testing.T) {
	folder := folderWith(t, map[string]string{
		".env":      "PORT=81\nCOST=5\nROUTER=shop\nSSL_KEY=./key.pem\n",
		"base.yaml": `services: {base: {image: "shop:${TAG:-1}", command: "sell --for $$${COST}"}}`,
		"more.yaml": `services: {more: {image: more, ports: ["${PORT}:80"], volumes: ["${SSL_KEY}:/key.pem"]}}`,
	})
	const file = `include: [more.yaml]
services: {web: {extends: {file: base.yaml, service: base}, labels: ["routers.${ROUTER}=${DOMAIN}"]}}`
	c := run(t, convert.Input{Name: "compose.yaml", Folder: folder, Text: []byte(file)}, convert.Docker)
	c.writes(`image = "shop:1"`, `"${format("$%s", var.cost)}"`, `"routers.shop" = var.domain`, `host = 81`, `source = "`+folder+`/key.pem"`)
	c.loses("${PORT} is written out", "${ROUTER} is written out")
}

func TestAMarathonGroup(t *testing.T) {
	nomad := run(t, inputOf(t, marathonSample), convert.Nomad)
	nomad.writes(`name = "shop-eu"`, `replicas = 3`, `cpus = 0.25 memory = "128MiB"`, `PORT0 = "$${NOMAD_PORT_http}"`, `MESOS_SANDBOX = "$${NOMAD_TASK_DIR}"`,
		`dynamic_ports = ["http"]`, `type = "http" port = "http" path = "/up"`, `operator = "matches" value = "^(?:a|b)$"`,
		`driver = "exec"`, `source = "https://example.com/work.tgz"`, `depends_on = [workload_nomad_job.shop_jobs_worker]`)
	nomad.loses("$MARATHON_APP_VERSION is not set", "tty is left out", "colour is left out", "/elsewhere", "marathon.service_ports: Left out",
		"marathon.docker_parameter: Left out (shm-size)", `"@zone" is left out`)

	swarm := run(t, inputOf(t, marathonSample), convert.Swarm)
	swarm.writes(`PORT0 = "8080"`, `http = "/up" port = 8080`, `max_replicas_per_node = 1`, `image = var.shop_jobs_worker_image`)
	swarm.loses("is now always 8080", "constraint: Left out (node.labels.rack)", "1 download(s) left out")

	same := run(t, inputOf(t, marathonSample), convert.Marathon)
	same.writes(`"9000" = 10101`, `port_index = 1`, `key = "shm-size"`, `dependencies = ["/elsewhere", "/shop/jobs"]`)
	same.loses("changes $PORT0")
}

func TestWhatMesosIgnoredDoesNotTakeEffectElsewhere(t *testing.T) {
	app := `{"id": "web", "container": {"type": "MESOS", "docker": {"image": "web:1", "privileged": true}},
		"healthChecks": [{"protocol": "COMMAND", "command": {"value": "a"}}, {"protocol": "COMMAND", "command": {"value": "b"}}]}`
	c := run(t, convert.Input{Text: []byte(app)}, convert.Docker)
	c.loses("privileged is left out", "Mesos runs only one")
	if strings.Contains(c.text, "privileged =") || strings.Count(c.text, "health {") != 1 {
		t.Error(c.text)
	}
}

func TestACheckFollowsItsRenamedPort(t *testing.T) {
	app := `{"id": "web", "cmd": "serve", "portDefinitions": [{"name": "web ui"}], "healthChecks": [{"path": "/up"}]}`
	run(t, convert.Input{Text: []byte(app)}, convert.Nomad).writes(`dynamic_ports = ["web-ui"]`, `port = "web-ui" path = "/up"`)
}

func TestANomadJobWithTwoTasks(t *testing.T) {
	swarm := run(t, inputOf(t, nomadSample), convert.Swarm)
	swarm.writes(`command = ["--listen=:8080"]`, `NODE = "{{.Node.Hostname}}"`, `replicas = 2`, `target = "/srv" source = "/srv" read_only = true`,
		`http = "/up" port = 8080 interval = "10s"`, `name = "stats" container = 9100`, `cpus = 0.5 memory = "256MiB"`)
	swarm.loses("one of the 2 tasks", "${meta.rack} stays plain text", "Group.EphemeralDisk is left out", "Task.Config.shm_size is left out",
		"Task.Lifecycle is left out", "nomad.service: Left out (api)")
	if ports := strings.Count(swarm.text, "port {"); ports != 2 {
		t.Errorf("the two tasks have %d ports, and not one each:\n%s", ports, swarm.text)
	}
	run(t, inputOf(t, nomadSample), convert.Nomad).writes(`command = ["--listen=:$${NOMAD_PORT_http}"]`, `RACK = "$${meta.rack}"`, `service { name = "api"`)
	run(t, inputOf(t, nomadSample), convert.Marathon).loses(`became "shop-api-api-server"`)
}

func TestWindowsFilesGiveTheSameResult(t *testing.T) {
	for _, sample := range samples {
		input := inputOf(t, sample)
		want, crlf := run(t, input, convert.Swarm).text, bytes.ReplaceAll(input.Text, []byte("\n"), []byte("\r\n"))
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)
		for _, input.Text = range [][]byte{append([]byte("\ufeff"), crlf...), wide} {
			if got := run(t, input, convert.Swarm).text; got != want {
				t.Errorf("%s gives:\n%s\nand not:\n%s", sample, got, want)
			}
		}
	}
}

func TestAnUnreadableFileGivesItsLineAndTheCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	const service = "services:\n  web:\n    image: nginx\n"
	for _, c := range []struct{ text, place, cause string }{
		{" \n", "in: ", "empty"},
		{strings.Repeat("#", int(convert.MaxSize)+1), "in: ", "larger than the limit of 8MiB"},
		{bomb, "in:5: ", "aliases expanded"},
		{service + "    user: caf\xe9\n", "in:4: ", "not UTF-8"},
		{service + "\tuser: me\n", "in:4: ", "tab"},
		{service + "    image: again\n", "in:4: ", "already defined"},
		{service + "    colour: blue\n", "in:4: ", "colour is not a key"},
		{service + "include: [absent.yaml]\n", "in:4: ", "absent.yaml"},
		{service + "    ports: 80\n", "in:4: ", "array"},
		{service + "    ports: [eighty]\n", "in:4: ", "eighty"},
		{service + "    env_file: absent.env\n", "in:4: ", "absent.env"},
		{service + "    depends_on: [db]\n", "in:2: ", "undefined service"},
		{service + "    user: ${WHO:?say who}\n", "in:4: ", "say who"},
		{"{\n\"id\": \"web\",\n}", "in:3: ", "not valid JSON"},
		{"[{\"id\": \"a\", \"cmd\": \"ls\"},\n{\"id\": \"b\",\n\"cpus\": \"many\"}]", "in:3: ", "must be a number"},
		{"{\"ID\": \"a\",\n\"TaskGroups\": 7}", "in:2: ", "TaskGroups"},
		{"[]", "in: ", "no app"},
	} {
		result, err := convert.Convert(t.Context(), convert.Input{Name: "in", Folder: t.TempDir(), Text: []byte(c.text)}, convert.Swarm)
		if message := fmt.Sprint(err); result != nil || !strings.HasPrefix(message, c.place) || !strings.Contains(message, c.cause) {
			t.Errorf("%.80q gives %q, and not %q and %q", c.text, message, c.place, c.cause)
		}
	}
}

func BenchmarkAThousandApps(b *testing.B) {
	apps := make([]string, 1000)
	for i := range apps {
		apps[i] = fmt.Sprintf(`{"id": "/team-%d/app-%d", "cmd": "serve $PORT0", "instances": 3, "cpus": 0.5, "mem": 256,
			"env": {"MODE": "prod", "DB_PASSWORD": "word-%[2]d"}, "labels": {"tier": "web"}, "networks": [{"mode": "container/bridge"}],
			"container": {"docker": {"image": "shop/app:%[2]d"}, "portMappings": [{"containerPort": 80, "name": "http", "servicePort": 1%04[2]d}]},
			"healthChecks": [{"path": "/up"}], "constraints": [["hostname", "UNIQUE"]]}`, i%20, i)
	}
	input := convert.Input{Text: []byte("[" + strings.Join(apps, ",") + "]")}
	for b.Loop() {
		if jobs := strings.Count(run(b, input, convert.Nomad).text, `resource "workload_nomad_job"`); jobs != len(apps) {
			b.Fatalf("%d jobs were written", jobs)
		}
	}
}
