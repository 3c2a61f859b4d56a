package docker_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"testing"

	"terraform-provider-workload/backends/docker/engine"
	"terraform-provider-workload/internal/clitest"
)

// privateImage returns a new reference, which the engine does not have and can pull only with the login.
func (f *fixture) privateImage() string {
	registry, _, _ := clitest.PrivateRegistry(f.t)
	repository := clitest.UniqueName("/private/")
	// A digest of its own keeps Swarm from finding the image under another name.
	source := f.docker("create", f.image("web:1"))
	id := f.docker("commit", "--message", repository, source, f.engine.registry+repository)
	f.docker("rm", source)
	f.docker("push", f.engine.registry+repository)
	f.docker("rmi", id)
	return registry + repository
}

func basicAuth(username, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(username + ":" + password))
}

func authsConfig(address, username, password string) string {
	return fmt.Sprintf("{\n\"auths\": {%q: {\"auth\": %q}}\n}\n", address, basicAuth(username, password))
}

func (f *fixture) useCLIConfig(content string) {
	f.WriteFile("config.json", content)
	f.Setenv("DOCKER_CONFIG", f.Path(""))
}

// writeHelper makes a credential helper that knows one address, and notes each call in NAME.calls.
func writeHelper(t *testing.T, folder, name, address, username, password string) {
	script := fmt.Sprintf(`#!/bin/sh
read -r address
echo "$address" >>'%s/%s.calls'
[ "$address" = '%s' ] || { echo 'credentials not found in native keychain'; exit 1; }
echo '{"Username": "%s", "Secret": "%s"}'
`, folder, name, address, username, password)
	if err := os.WriteFile(folder+"/docker-credential-"+name, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestPrivateImagesArePulledWithEachKindOfLogin(t *testing.T) {
	registry, username, password := clitest.PrivateRegistry(t)
	for name, provide := range map[string]func(*fixture){
		"registry block": func(f *fixture) {
			f.connect(subBlock("registry", assign("address", "https://"+registry+"/v2/"), assign("username", username), "password = "+f.secretVariable("password", password)))
		},
		"auths": func(f *fixture) {
			f.WriteFile("other.json", clitest.FromWindows(authsConfig("http://"+registry, username, password)))
			f.connect(`config_file = "other.json"`)
		},
		"helper": func(f *fixture) {
			writeHelper(f.t, f.Path(""), "lab", registry, username, password)
			f.Setenv("PATH", f.Path("")+":"+os.Getenv("PATH"))
			f.useCLIConfig(fmt.Sprintf(`{"credsStore": "absent", "credHelpers": {%q: "lab"}}`, registry))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newService(t)
			container := f.name + "-container"
			t.Cleanup(func() { f.docker("rm", "--force", container) })
			f.configure(f.privateImage(), `rollout { min_healthy_time = "1s" }`)
			f.WriteFile("container.tf", subBlock(`resource "workload_docker_container" "it"`, assign("name", container), assign("image", f.privateImage())))
			f.useCLIConfig(authsConfig(registry, username, "an outdated password"))
			provide(f)
			f.traceLogs()
			f.Apply()
			f.expect("container", f.docker("inspect", "--format", "{{.State.Running}}", container), "true")
			f.expectMentions(f.docker("service", "ps", "--format", "{{.CurrentState}}", f.name), "Running")
			f.expectKeptSecret(password, basicAuth(username, password))
			if name == "helper" {
				f.expect("helper calls", f.ReadFile("lab.calls"), registry+"\n")
			}
		})
	}
}

func TestAPullWithoutTheRightLoginSaysSo(t *testing.T) {
	f := newContainer(t)
	registry, username, _ := clitest.PrivateRegistry(t)
	f.configure(registry + "/lab/absent")
	f.expectMentions(f.ApplyFails(), "no basic auth credentials")
	f.useCLIConfig(authsConfig(registry, username, "wrong"))
	f.expectMentions(f.ApplyFails(), "authentication required")
	f.useCLIConfig(`{"credsStore": "absent"}`)
	f.expectMentions(f.ApplyFails(), "Repair the credential helper")
	f.connect(`config_file = "absent.json"`)
	f.expectMentions(f.ApplyFails(), "docker.config_file: open absent.json")
}

func TestCredentialsAreFoundUnderAnySpelling(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	t.Setenv("DOCKER_CONFIG", folder)
	t.Setenv("DOCKER_AUTH_CONFIG", "")
	writeHelper(t, folder, "one", "https://Helped.example", "helper", "x")
	writeHelper(t, folder, "store", "https://index.docker.io/v1/", "store", "x")
	file := fmt.Sprintf(`{"credsStore": "store", "credHelpers": {"https://Helped.example": "one"}, "auths": {
		"helped.example": {"auth": %[1]q}, "given.example": {"auth": %[1]q}, "HTTPS://Filed.example:5000/v2/": {"auth": %[1]q},
		"https://index.docker.io/v1/": {}, "https://index.docker.io/v1/access-token": {"auth": %[1]q}}}`, basicAuth("auths", "x"))
	if err := os.WriteFile(folder+"/logins.json", []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	connection, err := engine.Connect(engine.Config{Host: "unix:///nonexistent", ConfigFile: folder + "/logins.json",
		Logins: []engine.Login{{Address: "Given.example/team", Username: "block", Password: "x"}}})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]string{
		"given.example": "block", "helped.example": "helper", "HELPED.example": "helper", "filed.example:5000": "auths",
		"docker.io": "store", "index.docker.io": "store", "https://registry-1.docker.io/v2/": "store",
		"filed.example": "", "docker.io.example": "",
	} {
		if got, err := connection.Credentials(address); err != nil || got.Username != want {
			t.Errorf("%s: got the login of %q and error %v, want that of %q", address, got.Username, err, want)
		}
	}
	if calls, _ := os.ReadFile(folder + "/one.calls"); string(calls) != "https://Helped.example\n" {
		t.Errorf("the helper's calls were %q, want one", calls)
	}
}
