// Package engine connects to a Docker Engine as the docker CLI does: contexts, TLS,
// ssh and registry logins. It negotiates the API version and classifies errors.
package engine

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"

	"github.com/docker/docker/api/types/system"
	"github.com/docker/docker/client"

	"terraform-provider-workload/core"
)

// Connection leads to one Docker Engine.
type Connection struct {
	API *client.Client
	core.Contact
	address core.Address
	// Host is where the engine's published ports answer.
	Host     string
	keychain *keychain
	// At most one of tls and ssh is set.
	tls *tls.Config
	ssh *sshDialer

	systemInfo Remembered[system.Info]
	negotiated Remembered[string]
	podman     Remembered[bool]
}

// Connect chooses the engine as the docker CLI does. It sends no request.
func Connect(settings Config) (*Connection, error) {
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

	engine := &Connection{
		address:  core.Address{Service: "Docker", Value: endpoint.Host, Source: source},
		Host:     "127.0.0.1",
		keychain: newKeychain(settings.Logins, cliConfig),
	}
	if location.Scheme == "tcp" || location.Scheme == "ssh" {
		engine.Host = location.Hostname()
	}
	if location.Scheme == "ssh" {
		engine.ssh, err = newSSHDialer(engine.address, endpoint.Host, *cmp.Or(settings.SSH, &SSH{}))
	}
	if err == nil {
		engine.API, err = engine.newClient(endpoint)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use %s: %w", engine.address, err), engine.Close())
	}
	return engine, nil
}

// Close ends the idle connections, and removes what was set up for ssh.
func (e *Connection) Close() (err error) {
	if e.API != nil {
		err = e.API.Close()
	}
	if e.ssh != nil {
		err = errors.Join(err, e.ssh.keys.Close())
	}
	return err
}
