// Package docker runs workloads as containers on a Docker Engine and as
// services on a Swarm. Docker's client libraries stay inside it.
package docker

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/configfile"
	clicontext "github.com/docker/cli/cli/context"
	dockercontext "github.com/docker/cli/cli/context/docker"
	"github.com/docker/cli/cli/context/store"
	"github.com/docker/cli/opts"
	"github.com/docker/docker/api/types/system"
	"github.com/docker/docker/client"

	"terraform-provider-workload/core"
)

// Config is the provider's docker block.
type Config struct {
	Host    string
	Context string
	Logins  []Login
}

// Engine is a connection to one Docker Engine.
type Engine struct {
	client  *client.Client
	address core.Address
	// host is where the engine's published ports answer.
	host     string
	keychain *keychain

	systemInfo remembered[system.Info]
	negotiated remembered[string]
	// images caches each image ID's settings, which never change.
	images sync.Map
}

// Connect chooses the engine as the docker CLI does. It sends no request.
func Connect(settings Config) (*Engine, error) {
	cliConfig, err := config.Load(config.Dir())
	if err != nil {
		return nil, fmt.Errorf("cannot read the docker CLI's configuration: %w", err)
	}
	endpoint, source, err := chooseEndpoint(settings, cliConfig)
	if err != nil {
		return nil, fmt.Errorf("cannot use the Docker address from %s: %w", source, err)
	}
	location, err := url.Parse(endpoint.Host)
	if err != nil {
		return nil, fmt.Errorf("the Docker address from %s is not a URL: %w", source, errors.Unwrap(err))
	}
	engine := &Engine{address: core.Address{Service: "Docker", Value: endpoint.Host, Source: source}, host: "127.0.0.1", keychain: newKeychain(settings.Logins, cliConfig)}
	if location.Scheme == "tcp" || location.Scheme == "ssh" {
		engine.host = location.Hostname()
	}
	options, err := endpoint.ClientOpts()
	if err == nil {
		engine.client, err = client.NewClientWithOpts(options...)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", engine.address, err)
	}
	return engine, nil
}

const defaultContext = "default"

func chooseEndpoint(settings Config, cliConfig *configfile.ConfigFile) (endpoint dockercontext.Endpoint, source string, err error) {
	host, name := settings.Host, settings.Context
	switch {
	case host != "":
		source = "the provider's docker.host"
	case name != "" && name != defaultContext:
		source = "the provider's docker.context"
	case os.Getenv(client.EnvOverrideHost) != "":
		host, source = os.Getenv(client.EnvOverrideHost), client.EnvOverrideHost
	default:
		name = cmp.Or(name, os.Getenv("DOCKER_CONTEXT"), cliConfig.CurrentContext, defaultContext)
		source = fmt.Sprintf("the Docker context %q", name)
		if name == defaultContext {
			source = "the default, as neither docker.host nor DOCKER_HOST is set"
		}
	}
	if host != "" || name == defaultContext {
		endpoint, err = hostEndpoint(host)
	} else {
		endpoint, err = contextEndpoint(name)
	}
	return endpoint, source, err
}

func hostEndpoint(host string) (endpoint dockercontext.Endpoint, err error) {
	// The libraries would quote such an address, password and all, in their refusal.
	if _, hasPassword := core.RedactURL(host); hasPassword {
		return endpoint, errors.New("it holds a password, which Docker cannot use; remove it")
	}
	useTLS := os.Getenv(client.EnvTLSVerify) != ""
	if endpoint.Host, err = opts.ParseHost(useTLS, host); err != nil || !useTLS {
		return endpoint, err
	}
	folder := cmp.Or(os.Getenv(client.EnvOverrideCertPath), config.Dir())
	ifPresent := func(name string) string {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			return ""
		}
		return filepath.Join(folder, name)
	}
	endpoint.TLSData, err = clicontext.TLSDataFromFiles(filepath.Join(folder, "ca.pem"), ifPresent("cert.pem"), ifPresent("key.pem"))
	return endpoint, err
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
