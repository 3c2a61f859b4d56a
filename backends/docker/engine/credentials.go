package engine

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/distribution/reference"
	"github.com/docker/cli/cli/config/configfile"
	"github.com/docker/cli/cli/config/credentials"
	"github.com/docker/docker/api/types/registry"

	"terraform-provider-workload/core"
)

// Login is one registry block of the provider.
type Login struct {
	Address  string
	Username string
	Password string
}

// dockerHub is the key that `docker login` files Docker Hub under, and that the engine expects.
const dockerHub = "https://index.docker.io/v1/"

// registryKey gives every spelling of a registry's address one form.
func registryKey(address string) string {
	host := credentials.ConvertToHostname(strings.ToLower(strings.TrimSpace(address)))
	switch host {
	case "docker.io", "index.docker.io", "registry-1.docker.io", "registry.hub.docker.com", "hub.docker.com":
		return dockerHub
	}
	return host
}

func checkLogins(logins []Login) error {
	seen := map[string]bool{}
	for i, login := range logins {
		key := registryKey(login.Address)
		if key != dockerHub && !registryDomain().MatchString(key) {
			return fmt.Errorf(`docker.registry[%d].address must be a registry's host name, such as "ghcr.io" or "registry.example.com:5000"`, i)
		}
		if seen[key] {
			return fmt.Errorf("two docker.registry blocks are for %s; a registry takes one login, so remove one", key)
		}
		seen[key] = true
	}
	return nil
}

var registryDomain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + reference.DomainRegexp.String() + ")$") })

// keychain finds registry credentials on this machine, wherever the engine is.
type keychain struct {
	logins []Login
	file   *configfile.ConfigFile
	// lookups holds a func() (registry.AuthConfig, error) for each registry key, which runs a helper only once.
	lookups sync.Map
	// stored lists the registries in the credential store.
	stored func() ([]string, error)
}

func newKeychain(logins []Login, file *configfile.ConfigFile) *keychain {
	return &keychain{logins: logins, file: file, stored: sync.OnceValues(func() ([]string, error) {
		all, err := file.GetCredentialsStore("").GetAll()
		return slices.Collect(maps.Keys(all)), err
	})}
}

// Credentials returns the login for a registry, or the zero value when there is none.
func (e *Connection) Credentials(registryHost string) (registry.AuthConfig, error) {
	key := registryKey(registryHost)
	lookup, _ := e.keychain.lookups.LoadOrStore(key, sync.OnceValues(func() (registry.AuthConfig, error) { return e.keychain.find(key) }))
	return lookup.(func() (registry.AuthConfig, error))()
}

// AllCredentials returns every known login by registry, since a build may pull from any.
func (e *Connection) AllCredentials() (map[string]registry.AuthConfig, error) {
	stored, err := e.keychain.stored()
	if err != nil {
		return nil, fmt.Errorf("cannot list the credential store that %s names: %w", e.keychain.file.Filename, err)
	}
	addresses := slices.Concat(stored, slices.Collect(maps.Keys(e.keychain.file.AuthConfigs)), slices.Collect(maps.Keys(e.keychain.file.CredentialHelpers)))
	for _, login := range e.keychain.logins {
		addresses = append(addresses, login.Address)
	}
	all := map[string]registry.AuthConfig{}
	for _, address := range addresses {
		// As in the docker CLI, one registry's broken helper does not stop a build that may not need it.
		if auth, err := e.Credentials(address); err == nil && HasLogin(auth) {
			all[auth.ServerAddress] = auth
		}
	}
	return all, nil
}

// RegistryAuth returns the X-Registry-Auth header for an image, or "" when there is no login.
func (e *Connection) RegistryAuth(name core.Image) (string, error) {
	named, err := reference.ParseNormalizedNamed(string(name))
	if err != nil {
		return "", nil //nolint:nilerr // An image ID has no registry.
	}
	auth, err := e.Credentials(reference.Domain(named))
	if err != nil || !HasLogin(auth) {
		return "", err
	}
	return registry.EncodeAuthConfig(auth)
}

func (k *keychain) find(key string) (registry.AuthConfig, error) {
	for _, login := range k.logins {
		if registryKey(login.Address) == key {
			return registry.AuthConfig{ServerAddress: key, Username: login.Username, Password: login.Password}, nil
		}
	}
	// A helper knows a registry only by the spelling that it was filed under.
	inAuths := spelling(k.file.AuthConfigs, key)
	fromHelper, err := k.file.GetAuthConfig(cmp.Or(spelling(k.file.CredentialHelpers, key), inAuths, key))
	if err != nil {
		return registry.AuthConfig{}, fmt.Errorf("cannot get the credentials for %s: %w\n\nRepair the credential helper that %s names, or add a registry block to the provider's docker block", key, err, k.file.Filename)
	}
	for _, auth := range []registry.AuthConfig{registry.AuthConfig(fromHelper), registry.AuthConfig(k.file.AuthConfigs[inAuths])} {
		if HasLogin(auth) {
			auth.ServerAddress = key
			return auth, nil
		}
	}
	return registry.AuthConfig{}, nil
}

// spelling returns the name under which a section of config.json has the registry, or "".
func spelling[V any](section map[string]V, key string) string {
	if _, exact := section[key]; exact {
		return key
	}
	for _, address := range slices.Sorted(maps.Keys(section)) {
		// Docker Hub's login also files its OAuth tokens here, under longer paths.
		if registryKey(address) == key && !strings.HasSuffix(address, "-token") {
			return address
		}
	}
	return ""
}

// HasLogin tells credentials from none.
func HasLogin(auth registry.AuthConfig) bool {
	return auth.Username != "" || auth.IdentityToken != "" || auth.RegistryToken != ""
}
