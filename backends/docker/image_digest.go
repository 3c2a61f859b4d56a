package docker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"terraform-provider-workload/backends/docker/engine"
	"terraform-provider-workload/core"
)

// RegistryImage is what a registry says of a reference.
type RegistryImage struct {
	Name     core.Image `field:"name,required" doc:"The image's reference, such as nginx:1.27."`
	Insecure bool       `field:"insecure" doc:"Whether the registry may be reached over plain HTTP. A loopback address always may."`

	Digest    string `field:"digest,computed" doc:"The digest that the tag points to now. For a multi-platform image it is that of the index."`
	Reference string `field:"reference,computed" doc:"NAME:TAG@DIGEST, for the image of any workload."`
}

// LookUpImage asks the registry itself, with this machine's credentials. The engine need not exist.
func (e *Engine) LookUpImage(ctx context.Context, image RegistryImage) (RegistryImage, error) {
	if imageIDSyntax.MatchString(string(image.Name)) {
		return image, errors.New(`an image's ID is in no registry; write a reference such as "nginx:1.27"`)
	}
	var options []name.Option
	if image.Insecure {
		options = append(options, name.Insecure)
	}
	reference, err := name.ParseReference(string(image.Name), options...)
	if err != nil {
		return image, err
	}
	host := reference.Context().RegistryStr()
	login, err := e.Credentials(host)
	if err != nil {
		return image, err
	}
	auth := authn.Anonymous
	if engine.HasLogin(login) {
		auth = authn.FromConfig(authn.AuthConfig{Username: login.Username, Password: login.Password, IdentityToken: login.IdentityToken, RegistryToken: login.RegistryToken})
	}

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if image.Digest, err = manifestDigest(reference, remote.WithContext(ctx), remote.WithAuth(auth), remote.WithTransport(registryTransport(remote.DefaultTransport, image.Insecure))); err != nil {
		return image, explainRegistry(host, err)
	}
	unpinned, _, _ := strings.Cut(string(image.Name), "@")
	image.Reference = unpinned + "@" + image.Digest
	return image, nil
}

// registryTransport keeps to HTTPS as Docker does. The library would send a login in the clear to any private address whose TLS fails.
func registryTransport(next http.RoundTripper, insecure bool) http.RoundTripper {
	return core.LimitReplies(core.Transport(func(request *http.Request) (*http.Response, error) {
		if request.URL.Scheme == "https" || insecure || core.IsLoopback(request.URL.Hostname()) {
			return next.RoundTrip(request)
		}
		return nil, errors.New("plain HTTP needs insecure = true")
	}))
}

// manifestDigest tries HEAD first, which Docker Hub does not count as a pull, but which not every registry answers.
func manifestDigest(reference name.Reference, options ...remote.Option) (string, error) {
	if head, err := remote.Head(reference, options...); err == nil {
		return head.Digest.String(), nil
	}
	manifest, err := remote.Get(reference, options...)
	if err != nil {
		return "", err
	}
	return manifest.Digest.String(), nil
}

func explainRegistry(host string, err error) error {
	refusal, answered := errors.AsType[*transport.Error](err)
	switch {
	case !answered:
		return fmt.Errorf("cannot reach the registry %s: %w", host, err)
	case refusal.StatusCode == http.StatusNotFound:
		return fmt.Errorf("the registry %s has no such image; check the name and the tag", host)
	case refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden:
		return fmt.Errorf("the registry %s denied access: %w\n\nCheck the name, and run `docker login` or add a registry block to the provider's docker block", host, err)
	}
	return fmt.Errorf("the registry %s answered: %w", host, err)
}
