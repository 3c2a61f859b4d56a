package nomad

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// DefaultMHzPerCPU converts cores to the MHz that Nomad schedules by.
const DefaultMHzPerCPU = 1000

// Config is the provider's nomad block.
type Config struct {
	Address, Token, Region string
	MHzPerCPU              int64
	Headers                map[string]string
	// TLS takes the place of all TLS variables.
	TLS *TLS
}

// Jobs is a connection to one Nomad cluster.
type Jobs struct {
	client  *api.Client
	address core.Address
	contact *core.Contact
	// watchers holds a token for each blocking query under way.
	watchers chan struct{}
	translator

	// region is set on a copy that inRegion made.
	region string
}

// Connect fills in unset settings as the nomad CLI does. It sends no request.
func Connect(settings Config) (*Jobs, error) {
	config := api.DefaultConfig()
	// Nomad sets NOMAD_NAMESPACE inside every allocation, so a run that is hosted on Nomad would deploy next to itself.
	config.Namespace = ""
	config.SecretID = strings.TrimSpace(core.WithoutBOM(cmp.Or(settings.Token, config.SecretID)))
	config.Region = cmp.Or(settings.Region, config.Region)
	config.Headers = http.Header{}
	for name, value := range settings.Headers {
		config.Headers.Set(name, value)
	}

	source := "the default, as neither nomad.address nor NOMAD_ADDR is set"
	if settings.Address != "" {
		config.Address, source = settings.Address, "the provider's nomad.address"
	} else if os.Getenv("NOMAD_ADDR") != "" {
		source = "NOMAD_ADDR"
	}
	location, address, err := core.ParseAddress("Nomad", config.Address, source, "http", "https", "unix")
	if err != nil {
		return nil, err
	}
	address = address.Hiding(config.SecretID).Hiding(slices.Collect(maps.Values(settings.Headers))...).Hiding(core.BasicAuth(location.User)...)
	if auth := config.HttpAuth; auth != nil {
		address = address.Hiding(core.BasicAuth(url.UserPassword(auth.Username, auth.Password))...)
	}
	if settings.TLS != nil && location.Scheme != "https" {
		return nil, fmt.Errorf("cannot use %s: with a tls block, it must start with https://", address)
	}
	config.Address = strings.TrimSuffix(location.String(), "/")
	if config.TLSConfig, err = tlsConfig(settings.TLS, *config.TLSConfig); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", address, err)
	}
	contact := new(core.Contact)
	if config.HttpClient, err = newHTTPClient(location, config.TLSConfig, contact); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", address, err)
	}
	if location.Scheme == "unix" {
		config.Address = "http://localhost"
	}
	client, err := api.NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", address, err)
	}
	return &Jobs{
		client: client, address: address, contact: contact, watchers: make(chan struct{}, maxWatchers),
		translator: translator{mhzPerCPU: cmp.Or(settings.MHzPerCPU, DefaultMHzPerCPU)},
	}, nil
}

// inRegion returns a copy that shares the connections, and sends every request to a job's own region if it names one.
func (j *Jobs) inRegion(region string) *Jobs {
	scoped := *j
	if region != "" && region != globalRegion {
		scoped.client, scoped.region = new(*j.client), region
		scoped.client.SetRegion(region)
	}
	return &scoped
}

func query(ctx context.Context, namespace string) *api.QueryOptions {
	return (&api.QueryOptions{Namespace: namespace}).WithContext(ctx)
}

func write(ctx context.Context, namespace string) *api.WriteOptions {
	return (&api.WriteOptions{Namespace: namespace}).WithContext(ctx)
}

// classify goes by the text as well as the status, since Nomad answers most refusals with a 500.
func (j *Jobs) classify(err error) error {
	if err == nil {
		return nil
	}
	reply, answered := errors.AsType[api.UnexpectedResponseError](err)
	if !answered {
		return j.address.Failed(err)
	}
	text := strings.TrimSpace(reply.Body())
	switch {
	case reply.StatusCode() == http.StatusNotFound && text == "job not found":
		return core.Classify(core.ErrNotFound, errors.New(text))
	case strings.Contains(text, "Enforcing job modify index") && strings.Contains(text, "already exists"):
		return core.Classify(core.ErrExists, errors.New(text))
	case strings.Contains(text, "Enforcing job modify index"):
		return core.Classify(core.ErrConflict, errors.New(text))
	}
	return j.address.Refused(reply.StatusCode(), text)
}
