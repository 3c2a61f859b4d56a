package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/pkg/jsonmessage"

	"terraform-provider-workload/core"
)

// LocalImages manages the images on an engine.
type LocalImages struct{ *Engine }

// Read implements core.ObjectBackend.
func (l LocalImages) Read(ctx context.Context, id core.ID) (o core.ObservedObject[LocalImage], err error) {
	name, err := core.ParseImage(id.Name)
	if err != nil {
		return o, err
	}
	held, err := l.API.ImageInspect(ctx, string(name))
	if err != nil {
		return o, l.classifyObject(err)
	}
	if imageIDSyntax.MatchString(string(name)) {
		names := slices.Concat(held.RepoTags, held.RepoDigests)
		if len(names) == 0 || len(held.RepoTags) > 1 {
			return o, fmt.Errorf("the image has %d tags, so its ID does not say which to manage; import it by its reference", len(held.RepoTags))
		}
		name = core.Image(names[0])
	}
	o.Object = LocalImage{Name: name, ImageID: held.ID, RepoDigest: repoDigestOf(name, held.RepoDigests)}
	return o, nil
}

// Create implements core.ObjectBackend. As with `docker pull` and `docker build`, a reference that exists is moved.
func (l LocalImages) Create(ctx context.Context, want LocalImage) error {
	if want.Build.Context == "" {
		return l.pull(ctx, want.Name, want.Platform)
	}
	if err := l.build(ctx, want); err != nil || !want.Push {
		return core.Redact(err, credentialsIn(want.Build.Args)...)
	}
	return l.push(ctx, want.Name)
}

// Update implements core.ObjectBackend.
func (l LocalImages) Update(ctx context.Context, prior, want LocalImage, changes core.Changes) error {
	if err := l.Create(ctx, want); err != nil || !changes.Has(core.FieldName) || prior.KeepOnDestroy {
		return err
	}
	// The engine drops a repository's digests with its last tag, so pinning a tag must not remove that tag.
	if strings.Contains(string(want.Name), "@") && repoDigestOf(want.Name, nil) == prior.RepoDigest {
		return nil
	}
	if err := l.Delete(ctx, prior); !errors.Is(err, core.ErrNotFound) {
		return err
	}
	return nil
}

// Delete implements core.ObjectBackend. Force lets the reference go while containers run the image, and leaves every other tag.
func (l LocalImages) Delete(ctx context.Context, last LocalImage) error {
	_, err := l.API.ImageRemove(ctx, string(last.Name), image.RemoveOptions{Force: true, PruneChildren: true})
	return l.classifyObject(err)
}

func (l LocalImages) push(ctx context.Context, name core.Image) error {
	auth, err := l.RegistryAuth(name)
	if err != nil {
		return err
	}
	// Old engines refuse a push without the header.
	anonymous, _ := registry.EncodeAuthConfig(registry.AuthConfig{})
	stream, err := l.API.ImagePush(ctx, string(name), image.PushOptions{RegistryAuth: cmp.Or(auth, anonymous)})
	if err != nil {
		return l.Classify(err)
	}
	defer func() { _ = stream.Close() }()
	if err := jsonmessage.DisplayJSONMessagesStream(stream, io.Discard, 0, false, nil); err != nil {
		return fmt.Errorf("it was built, but pushing it failed: %w", err)
	}
	return nil
}
