package docker

import (
	"context"
	"fmt"
	"io"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/jsonmessage"

	"terraform-provider-workload/backends/docker/engine"
	"terraform-provider-workload/core"
)

// pull fetches an image, with the docker CLI's credentials for its registry.
func (e *Engine) pull(ctx context.Context, name core.Image, platform string) error {
	auth, err := e.RegistryAuth(name)
	if err != nil {
		return err
	}
	stream, err := e.API.ImagePull(ctx, string(name), image.PullOptions{RegistryAuth: auth, Platform: platform})
	if client.IsErrConnectionFailed(err) {
		return e.Classify(err)
	}
	if err == nil {
		defer func() { _ = stream.Close() }()
		// A pull that fails midway has already answered 200, and says so in the stream.
		err = jsonmessage.DisplayJSONMessagesStream(stream, io.Discard, 0, false, nil)
	}
	if err != nil {
		return fmt.Errorf("cannot pull the image %s: %s", name, engine.Message(err))
	}
	return nil
}

// imageConfig returns the settings that an image gives its containers, or nil when the image is gone.
func (e *Engine) imageConfig(ctx context.Context, id string) (*container.Config, error) {
	if cached, ok := e.images.Load(id); ok {
		return cached.(*container.Config), nil
	}
	inspected, err := e.API.ImageInspect(ctx, id)
	if errdefs.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, e.Classify(err)
	}
	// An image's settings are a container's, under the same JSON names but another Go type.
	config, err := core.DecodeAs[container.Config](inspected.Config)
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings of image %s: %w", id, err)
	}
	e.images.Store(id, &config)
	return &config, nil
}
