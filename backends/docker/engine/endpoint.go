package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/docker/cli/cli/config"
	dockercontext "github.com/docker/cli/cli/context/docker"
	"github.com/docker/cli/cli/context/store"
	"github.com/docker/cli/opts"
	"github.com/docker/docker/client"

	"terraform-provider-workload/core"
)

const defaultContext = "default"

// chooseEndpoint follows the docker CLI's order, with the provider's settings in place of its flags.
func chooseEndpoint(settings Config, currentContext string) (endpoint dockercontext.Endpoint, source string, err error) {
	host, name := settings.Host, settings.Context
	switch {
	case host != "":
		source = "the provider's docker.host"
	case name != "" && name != defaultContext:
		source = "the provider's docker.context"
	case os.Getenv(client.EnvOverrideHost) != "":
		host, source = os.Getenv(client.EnvOverrideHost), client.EnvOverrideHost
	default:
		name = cmp.Or(name, os.Getenv("DOCKER_CONTEXT"), currentContext, defaultContext)
		source = fmt.Sprintf("the Docker context %q", name)
		if name == defaultContext {
			source = "the default, as neither docker.host nor DOCKER_HOST is set"
		}
	}
	fromContext := host == "" && name != defaultContext
	if fromContext {
		endpoint, err = contextEndpoint(name)
	} else {
		endpoint.Host = host
	}
	if err == nil {
		endpoint.Host, err = parseHost(endpoint.Host)
	}
	if err != nil {
		return endpoint, source, err
	}

	scheme, _, _ := strings.Cut(endpoint.Host, "://")
	switch {
	case settings.SSH != nil && scheme != "ssh":
		err = fmt.Errorf("the docker.ssh block needs an ssh:// address, not %s; correct the address or remove the block", endpoint.Host)
	case settings.TLS != nil && scheme != "tcp":
		err = fmt.Errorf("the docker.tls block needs a tcp:// address, not %s; correct the address or remove the block", endpoint.Host)
	case settings.TLS != nil:
		err = settings.TLS.secure(&endpoint)
	case scheme == "tcp" && !fromContext:
		err = secureFromEnvironment(&endpoint)
	}
	return endpoint, source, err
}

// parseHost completes an address as the docker CLI does. The empty one is the local socket.
func parseHost(host string) (string, error) {
	// The libraries would quote such an address, password and all, in their refusal.
	if _, hasPassword := core.RedactURL(host); hasPassword {
		return "", errors.New("it holds a password, which Docker cannot use; remove it")
	}
	if host != "" && strings.TrimSpace(host) == "" {
		return "", errors.New("it is blank")
	}
	return opts.ParseHost(false, host)
}

func contextEndpoint(name string) (dockercontext.Endpoint, error) {
	contexts := store.New(config.ContextStoreDir(), store.NewConfig(nil,
		store.EndpointTypeGetter(dockercontext.DockerEndpoint, func() any { return &dockercontext.EndpointMeta{} })))
	metadata, err := contexts.GetMetadata(name)
	if err != nil {
		return dockercontext.Endpoint{}, err
	}
	endpoint, err := dockercontext.EndpointFromContext(metadata)
	if err != nil {
		return dockercontext.Endpoint{}, err
	}
	return dockercontext.WithTLSData(contexts, name, endpoint)
}
