package safety_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/docker/docker/api/types/swarm"
	"github.com/docker/docker/client"
	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/internal/clitest"
)

func TestEverySecretInputHasAMarker(t *testing.T) {
	inputs := secretInputs(t)
	files, err := filepath.Glob("testdata/*.tf.in")
	clitest.Must(t, err)
	marked := map[string]bool{}
	for _, file := range files {
		for _, match := range slot.FindAllStringSubmatch(template(t, filepath.Base(file)), -1) {
			if _, secret := inputs[match[1]]; !secret && !strings.HasPrefix(match[1], "marked.") {
				t.Errorf("%s: the schema does not call %s sensitive", file, match[1])
			}
			marked[match[1]] = true
		}
	}
	for path := range inputs {
		if !marked[path] {
			t.Errorf("no configuration in testdata has the slot <<%s>>", path)
		}
	}
	t.Logf("%d secret inputs", len(inputs))
}

// template returns a configuration with each placeholder replaced by the text that follows it.
func template(t *testing.T, name string, replacements ...string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	clitest.Must(t, err)
	return strings.NewReplacer(replacements...).Replace(string(text))
}

func asJSON(t *testing.T, values ...any) string {
	text, err := json.Marshal(values)
	clitest.Must(t, err)
	return string(text)
}

func TestDockerKeepsItsSecrets(t *testing.T) {
	t.Parallel()
	name := clitest.UniqueName("marker")
	registry, username, password := clitest.PrivateRegistry(t)
	quoted := func(file string) string { return clitest.Quote(clitest.AccessFile(t, file)) }
	p := plant(t, clitest.Terraform, template(t, "docker.tf.in", "NAME", name, "PRIVATE_REGISTRY", registry, "REGISTRY", clitest.Registry(t), "USERNAME", username,
		"TLS_HOST", clitest.DockerTLSHost(t), "SSH_HOST", clitest.DockerSSHHost(t), "CA_PEM", quoted("ca.pem"), "CERT_PEM", quoted("cert.pem"), "HOST_KEY", quoted("ssh_host.pub")),
		map[string]string{
			"provider.docker.tls.key": clitest.AccessFile(t, "key.pem"), "provider.docker.ssh.private_key": clitest.AccessFile(t, "ssh_client"),
			"provider.docker.registry.password": password,
		})
	p.WriteFile("build/Dockerfile", "FROM "+clitest.Registry(t)+"/lab/web:1\nARG NPM_TOKEN\nARG CODE\nRUN printf 'build says %s %s' \"$NPM_TOKEN\" $CODE; exit $CODE\n")
	p.deploy()

	engine, err := client.NewClientWithOpts(client.WithHost(clitest.DockerHost(t)), client.WithAPIVersionNegotiation())
	clitest.Must(t, err)
	defer engine.Close()
	container, err := engine.ContainerInspect(t.Context(), name)
	clitest.Must(t, err)
	service, _, err := engine.ServiceInspectWithRaw(t.Context(), name, swarm.ServiceInspectOptions{})
	clitest.Must(t, err)
	secrets, err := engine.SecretList(t.Context(), swarm.SecretListOptions{})
	clitest.Must(t, err)
	config, _, err := engine.ConfigInspectWithRaw(t.Context(), name)
	clitest.Must(t, err)
	task := service.Spec.TaskTemplate.ContainerSpec
	p.expectSent(asJSON(t, container.Config.Env, task.Env, config.Spec.Data), "docker_container.secret_env", "docker_service.secret_env", "docker_config.")
	p.expectNone("labels and names", asJSON(t, container.Config.Labels, service.Spec.Labels, task.Labels, task.Secrets, secrets, config.Spec.Annotations))

	clitest.ExpectContains(t, p.failUpdate(), "container says (sensitive) (sensitive) (sensitive) (sensitive)",
		"service says (sensitive) (sensitive) (sensitive) (sensitive)", "build says (sensitive) 1")
}

func TestNomadKeepsItsSecrets(t *testing.T) {
	t.Parallel()
	name := clitest.UniqueName("marker")
	agent, err := url.Parse(clitest.NomadAddress(t))
	clitest.Must(t, err)
	var headers sync.Map
	proxy := httputil.NewSingleHostReverseProxy(agent)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	server, ca := serveTLS(t, func(w http.ResponseWriter, r *http.Request) {
		headers.Store("last", fmt.Sprint(r.Header))
		proxy.ServeHTTP(w, r)
	})
	p := plant(t, clitest.OpenTofu, template(t, "nomad.tf.in", "NAME", name, "REGISTRY", clitest.Registry(t), "ADDRESS", server.URL,
		"AWAIT_LOGS", clitest.AwaitNomadLogs, "CA_PEM", clitest.Quote(clitest.FromWindows(ca)), "CERT_PEM", clitest.Quote(clitest.FromWindows(clitest.AccessFile(t, "cert.pem")))),
		map[string]string{"provider.nomad.tls.key": clitest.FromWindows(clitest.AccessFile(t, "key.pem"))})
	p.deploy()

	sent, _ := headers.Load("last")
	p.expectSent(fmt.Sprint(sent), "provider.nomad.token", "provider.nomad.headers")
	nomad, err := api.NewClient(&api.Config{Address: agent.String()})
	clitest.Must(t, err)
	typed, _, err := nomad.Jobs().Info(name, nil)
	clitest.Must(t, err)
	native, _, err := nomad.Jobs().Info(name+"-spec", nil)
	clitest.Must(t, err)
	source, _, err := nomad.Jobs().Submission(name+"-spec", 0, nil)
	clitest.Must(t, err)
	variable, _, err := nomad.Variables().Read(name, nil)
	clitest.Must(t, err)
	p.expectSent(asJSON(t, typed, native, variable), "nomad_")
	p.expectNone("meta", asJSON(t, typed.Meta, typed.TaskGroups[0].Meta, native.Meta, native.TaskGroups[0].Meta))
	p.expectNone("the stored source", asJSON(t, source))

	clitest.ExpectContains(t, p.failUpdate(), "job says (sensitive) (sensitive) (sensitive) (sensitive)", "jobspec says (sensitive) (sensitive)")
}

func TestMarathonKeepsItsSecrets(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	clitest.Must(t, err)
	password, account := newMarkerValue(), &simulator.Account{UID: "ci", Password: newMarkerValue(), PublicKey: &key.PublicKey}
	var launched sync.Map
	outcome := func(task simulator.Launch) (o simulator.Outcome) {
		if launched.Store(task.AppID, fmt.Sprint(task.Env)); task.Cmd == "exit 1" {
			o.LaunchError = fmt.Sprintf("app says %s %q", task.Env["STORED"], task.Env["PASSING"])
		}
		return o
	}
	basic := simulator.New(simulator.Options{Username: "ci", Password: password, Outcome: outcome})
	dcos := simulator.New(simulator.Options{DCOS: account, Outcome: outcome})
	t.Cleanup(func() { basic.Close(); dcos.Close() })
	secure, ca := serveTLS(t, dcos.ServeHTTP)
	p := plant(t, clitest.Terraform, template(t, "marathon.tf.in", "BASIC_URL", serve(t, basic.ServeHTTP).URL, "DCOS_URL", secure.URL, "CA_PEM", clitest.Quote(clitest.FromWindows(ca))),
		map[string]string{
			"provider.marathon.password": password, "provider.marathon.token": dcos.NewToken(), "provider.marathon.login.password": account.Password,
			"provider.marathon.login.private_key": clitest.FromWindows(string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))),
		})
	p.deploy()

	env, _ := launched.Load("/typed")
	p.expectSent(fmt.Sprint(env), "marathon_app.")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, secure.URL+"/v2/apps/typed", nil)
	clitest.Must(t, err)
	request.Header.Set("Authorization", "token="+dcos.NewToken())
	reply, err := secure.Client().Do(request)
	clitest.Must(t, err)
	defer reply.Body.Close()
	var held struct {
		App struct{ Labels map[string]string }
	}
	clitest.Must(t, json.NewDecoder(reply.Body).Decode(&held))
	clitest.ExpectContains(t, asJSON(t, held), "STORED")
	p.expectNone("labels", asJSON(t, held))

	clitest.ExpectContains(t, p.failUpdate(), `app says (sensitive) "(sensitive)"`)
}
