package engine

import (
	"testing"

	"github.com/docker/cli/cli/config/configfile"
	"github.com/docker/cli/cli/config/types"
	"github.com/docker/docker/api/types/registry"
	"github.com/google/go-cmp/cmp"
)

func TestABuildGetsEveryLoginThatWorks(t *testing.T) {
	t.Setenv("DOCKER_AUTH_CONFIG", "")
	engine := &Connection{keychain: newKeychain([]Login{{"docker.io", "block", "a"}}, &configfile.ConfigFile{
		AuthConfigs:       map[string]types.AuthConfig{dockerHub: {Username: "outdated"}, "https://GHCR.io": {Username: "file", Password: "b"}},
		CredentialHelpers: map[string]string{"broken.example": "not-installed"},
	})}
	got, err := engine.AllCredentials()
	if diff := cmp.Diff(map[string]registry.AuthConfig{
		dockerHub: {ServerAddress: dockerHub, Username: "block", Password: "a"},
		"ghcr.io": {ServerAddress: "ghcr.io", Username: "file", Password: "b"},
	}, got); diff != "" || err != nil {
		t.Errorf("error %v, logins (-want +got):\n%s", err, diff)
	}
}
