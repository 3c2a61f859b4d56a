package docker_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// connect writes the provider block, with lines of HCL in its docker block.
func (f *fixture) connect(lines ...string) {
	f.WriteFile("provider.tf", "provider \"workload\" {\ndocker {\n"+strings.Join(lines, "\n")+"\n}\n}\n")
}

func assign(name, value string) string { return name + " = " + clitest.Quote(value) }

func subBlock(name string, lines ...string) string {
	return name + " {\n" + strings.Join(lines, "\n") + "\n}"
}

// secretVariable passes a secret as users do, outside the configuration, and returns its reference.
func (f *fixture) secretVariable(name, value string) string {
	f.WriteFile("variable_"+name+".tf", fmt.Sprintf("variable %q {\nsensitive = true\n}\n", name))
	f.Setenv("TF_VAR_"+name, value)
	return "var." + name
}

// traceLogs keeps the fullest logs of the commands that follow, for expectKeptSecret.
func (f *fixture) traceLogs() {
	f.Setenv("TF_LOG", "trace")
	f.Setenv("TF_LOG_PATH", f.Path("trace.log"))
}

func (f *fixture) expectKeptSecret(secrets ...string) {
	f.t.Helper()
	for place, text := range map[string]string{"output": f.Transcript(), "state": f.ReadFile("terraform.tfstate"), "log": f.ReadFile("trace.log")} {
		if !strings.Contains(text, f.resourceType) {
			f.t.Errorf("the %s has nothing about the resource", place)
		}
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				f.t.Errorf("the %s has the secret %q", place, secret)
			}
		}
	}
}

// keyLine returns a line of a PEM key that is its own, and not the format's.
func keyLine(key string) string { return strings.Split(key, "\n")[2] }

// engineProxy stands before the lab's engine, and counts what arrives.
type engineProxy struct {
	host        string
	connections atomic.Int64
}

// newEngineProxy forwards every request that intercept does not answer.
func newEngineProxy(f *fixture, intercept func(http.ResponseWriter, *http.Request) bool) *engineProxy {
	forward := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "docker" },
		Transport: f.engine.client.HTTPClient().Transport,
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept == nil || !intercept(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	proxy := &engineProxy{host: "tcp://" + server.Listener.Addr().String()}
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			proxy.connections.Add(1)
		}
	}
	server.Start()
	f.t.Cleanup(server.Close)
	return proxy
}

func TestTheEngineIsChosenInTheCLIsOrder(t *testing.T) {
	f := newContainer(t)
	f.configure(f.image("web:1"))
	socket := func(name string) string { return "unix:///nonexistent/" + name }
	for _, name := range []string{"current", "variable", "setting"} {
		f.docker("context", "create", name, "--docker", "host="+socket(name))
	}
	f.docker("context", "use", "current")
	f.Setenv("DOCKER_CONFIG", f.Path("docker"))

	f.Setenv("DOCKER_HOST", "")
	f.expectMentions(f.ApplyFails(), socket("current")+` (from the Docker context "current")`)
	f.Setenv("DOCKER_CONTEXT", "variable")
	f.expectMentions(f.ApplyFails(), socket("variable")+` (from the Docker context "variable")`)
	f.Setenv("DOCKER_HOST", socket("host"))
	f.expectMentions(f.ApplyFails(), socket("host")+" (from DOCKER_HOST)")
	f.connect(`context = "setting"`)
	f.expectMentions(f.ApplyFails(), socket("setting")+" (from the provider's docker.context)")
}

func TestUnknownConnectionSettingsReachNoEngine(t *testing.T) {
	f := newContainer(t)
	proxy := newEngineProxy(f, nil)
	f.Setenv("DOCKER_HOST", proxy.host)
	f.configure(f.image("web:1"))
	f.Apply()
	id, before := f.inspect("{{.Id}}"), proxy.connections.Load()

	f.WriteFile("later.tf", `resource "terraform_data" "later" { input = "registry.example" }`)
	const later = "terraform_data.later.output"
	dynamic := func(name string, lines ...string) string {
		return subBlock(`dynamic "`+name+`"`, "for_each = compact(["+later+"])", subBlock("content", lines...))
	}
	login := []string{"address = " + later, `username = "me"`, `password = "pass"`}
	for _, setting := range []string{
		subBlock("tls", "ca = "+later), subBlock("ssh", "options = ["+later+"]"), subBlock("registry", login...),
		dynamic("tls", "verify = true"), dynamic("registry", login...),
	} {
		f.connect(setting)
		f.expectMentions(f.Run("plan"), "not known until apply")
	}
	if made := proxy.connections.Load() - before; made != 0 {
		t.Errorf("the plans made %d connections to the default engine", made)
	}
	f.Apply()
	f.expect("container", f.inspect("{{.Id}}"), id)
}

func TestBadConnectionSettingsFailValidation(t *testing.T) {
	f := newContainer(t)
	login := func(address, password string) string {
		return subBlock("registry", assign("address", address), `username = "me"`, assign("password", password))
	}
	cases := map[string]string{
		"Invalid docker.ssh.host_key":                 subBlock("ssh", `host_key = ""`),
		"Invalid docker.registry[0].password":         login("ghcr.io", ""),
		"Invalid docker.ssh.options":                  subBlock("ssh", `options = ["-v", null]`),
		"docker.ssh.options must be arguments":        subBlock("ssh", `options = ["ProxyJump=bastion"]`),
		"docker.ssh.host_key must hold public keys":   subBlock("ssh", `host_key = "SHA256:abc"`),
		"docker.ssh.private_key is not a private key": subBlock("ssh", `private_key = "~/.ssh/id"`),
		"docker.tls.ca holds no certificate":          subBlock("tls", `ca = "ca.pem"`),
		"needs both docker.tls.cert and docker.tls":   subBlock("tls", `cert = "x"`),
		"either cert_path or the inline":              subBlock("tls", `cert_path = "x"`, `ca = "x"`),
		"docker.registry[0].address must be":          login("me@ghcr.io", "x"),
		"two docker.registry blocks are for ghcr.io":  login("ghcr.io", "x") + "\n" + login("https://GHCR.io/v2/", "y"),
	}
	// One provider and resource for each, so that one run reports them all.
	var config, reported strings.Builder
	for _, setting := range cases {
		alias := fmt.Sprint("p", config.Len())
		fmt.Fprintln(&config, subBlock(`provider "workload"`, assign("alias", alias), subBlock("docker", setting)))
		fmt.Fprintln(&config, subBlock(`resource "workload_docker_container" `+alias, "provider = workload."+alias, `name = "a"`, `image = "a"`))
	}
	f.Write(config.String())
	for _, diagnostic := range f.Validate() {
		fmt.Fprintln(&reported, diagnostic.Summary, diagnostic.Detail)
	}
	for want := range cases {
		f.expectMentions(reported.String(), want)
	}
}

func TestTheAPIVersionIsNegotiated(t *testing.T) {
	f := newContainer(t)
	f.configure(f.image("web:1"))
	// pretend makes the engine announce one version, and accept only that one.
	pretend := func(version string) {
		f.Setenv("DOCKER_HOST", newEngineProxy(f, func(w http.ResponseWriter, r *http.Request) bool {
			asked, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v"), "/")
			switch {
			case r.URL.Path == "/_ping":
				w.Header().Set("Api-Version", version)
			case asked != version:
				http.Error(w, fmt.Sprintf("client version %s is too old. Minimum supported API version is %s", asked, version), http.StatusBadRequest)
			default:
				r.URL.Path = "/" + rest
				return false
			}
			return true
		}).host)
	}

	pretend("1.39")
	output := f.ApplyFails()
	f.expectMentions(output, "needs Docker API 1.40")
	f.expectMentions(output, "uses API 1.39 Upgrade the engine")
	pretend("1.99")
	f.expectMentions(f.ApplyFails(), "Minimum supported API version is 1.99 Upgrade this provider")

	pretend("1.44")
	f.Setenv("DOCKER_API_VERSION", "1.41")
	f.expectMentions(f.ApplyFails(), "Unset DOCKER_API_VERSION")
	f.Setenv("DOCKER_API_VERSION", "")
	f.Apply()
	f.expect("running", f.inspect("{{.State.Running}}"), "true")
}

func TestOpenTofuLoopsOverHosts(t *testing.T) {
	f := newContainer(t)
	hosts := map[string]*engineProxy{"a": newEngineProxy(f, nil), "b": newEngineProxy(f, nil)}
	tofu := clitest.New(t, clitest.OpenTofu)
	tofu.Setenv("DOCKER_HOST", "unix:///nonexistent")
	tofu.Write(fmt.Sprintf(`
		locals { hosts = { a = %q, b = %q } }
		provider "workload" {
			alias    = "host"
			for_each = local.hosts
			docker { host = each.value }
		}
		resource "workload_docker_container" "it" {
			for_each = { for name, host in local.hosts : name => host }
			provider = workload.host[each.key]
			name     = "%s-${each.key}"
			image    = %q
		}`, hosts["a"].host, hosts["b"].host, f.name, f.image("web:1")))
	t.Cleanup(tofu.Destroy)
	tofu.Apply()
	for name, proxy := range hosts {
		f.expect("running", f.docker("inspect", "--format", "{{.State.Running}}", f.name+"-"+name), "true")
		if proxy.connections.Load() == 0 {
			t.Errorf("host %s was never reached", name)
		}
	}
}
