// Package docker runs workloads as containers on a Docker Engine and as
// services on a Swarm. Docker's client libraries stay inside it.
package docker

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"sync"

	"github.com/docker/docker/api/types/system"
	"github.com/docker/docker/client"

	"terraform-provider-workload/core"
)

// Engine is a connection to one Docker Engine.
type Engine struct {
	client  *client.Client
	address core.Address
	// host is where the engine's published ports answer.
	host     string
	keychain *keychain
	// At most one of tls and ssh is set.
	tls *tls.Config
	ssh *sshDialer

	systemInfo remembered[system.Info]
	negotiated remembered[string]
	podman     remembered[bool]
	// images caches each image ID's settings, which never change.
	images sync.Map
}

// Connect chooses the engine as the docker CLI does. It sends no request.
func Connect(settings Config) (*Engine, error) {
	cliConfig, err := defaultCLIConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot read the docker CLI's configuration: %w", err)
	}
	endpoint, source, err := chooseEndpoint(settings, cliConfig.CurrentContext)
	if err != nil {
		return nil, fmt.Errorf("cannot use the Docker address from %s: %w", source, err)
	}
	location, err := url.Parse(endpoint.Host)
	if err != nil {
		return nil, fmt.Errorf("the Docker address from %s is not a URL: %w", source, errors.Unwrap(err))
	}
	if settings.ConfigFile != "" {
		if cliConfig, err = loadCLIConfig(settings.ConfigFile); err != nil {
			return nil, fmt.Errorf("cannot read the provider's docker.config_file: %w", err)
		}
	}

	engine := &Engine{
		address:  core.Address{Service: "Docker", Value: endpoint.Host, Source: source},
		host:     "127.0.0.1",
		keychain: newKeychain(settings.Logins, cliConfig),
	}
	if location.Scheme == "tcp" || location.Scheme == "ssh" {
		engine.host = location.Hostname()
	}
	if location.Scheme == "ssh" {
		engine.ssh, err = newSSHDialer(engine.address, endpoint.Host, *cmp.Or(settings.SSH, &SSH{}))
	}
	if err == nil {
		engine.client, err = engine.newClient(endpoint)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use %s: %w", engine.address, err), engine.Close())
	}
	return engine, nil
}

// Close ends the idle connections, and removes what was set up for ssh.
func (e *Engine) Close() (err error) {
	if e.client != nil {
		err = e.client.Close()
	}
	if e.ssh != nil {
		err = errors.Join(err, e.ssh.keys.Close())
	}
	return err
}
