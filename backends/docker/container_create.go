package docker

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/core"
)

// missingImage is the engine's word for an image that it does not have, or not for the platform.
var missingImage = regexp.MustCompile(`(?i)no such image|image not known|does not (match|provide) the specified platform`)

var errMissingImage = errors.New("the engine does not have the image")

// create pulls the image if the policy asks for it, and creates and connects a
// container without starting it. An ID means that it exists, even with an error.
func (c Containers) create(ctx context.Context, name string, w core.Workload, spec containerSpec) (string, error) {
	platform := dockerBlock(w).Platform
	if err := c.checkEngine(ctx, w, &spec); err != nil {
		return "", err
	}
	if podman, err := c.IsPodman(ctx); err != nil {
		return "", err
	} else if podman {
		spec.forPodman()
	}
	spec.config.Labels = withWriteMark(spec.config.Labels)
	attempt := func() (created container.CreateResponse, err error) {
		err = c.WriteOnce(ctx, func(ctx context.Context) (err error) {
			created, err = c.API.ContainerCreate(ctx, &spec.config, &spec.host, spec.firstNetwork(), platform.spec(), name)
			if errdefs.IsNotFound(err) && missingImage.MatchString(err.Error()) {
				return core.Classify(errMissingImage, c.Classify(err))
			}
			return c.ClassifyCreate(err)
		}, func(ctx context.Context) (bool, error) {
			held, err := c.find(ctx, name)
			if err != nil {
				return false, err
			}
			created.ID = held.ID
			return sameWrite(held.Config.Labels, spec.config.Labels), nil
		})
		return created, err
	}
	if w.Pull == core.PullAlways {
		if err := c.pull(ctx, w.Image, string(platform)); err != nil {
			return "", err
		}
	}
	created, err := attempt()
	if errors.Is(err, errMissingImage) {
		if w.Pull == core.PullNever {
			return "", fmt.Errorf(`the engine does not have the image %s, and pull is "never". Load the image, or allow the pull`, w.Image)
		}
		if err := c.pull(ctx, w.Image, string(platform)); err != nil {
			return "", err
		}
		created, err = attempt()
	}
	if err != nil {
		return "", err
	}
	for _, warning := range created.Warnings {
		// The engine drops a limit that its kernel cannot enforce, and only warns.
		if strings.Contains(warning, "discarded") || strings.Contains(warning, "without swap") && dockerBlock(w).MemorySwap > 0 {
			return created.ID, errors.New("the engine cannot honour a setting, so remove it or change the host: " + warning)
		}
	}
	return created.ID, c.connectOthers(ctx, created.ID, spec)
}

// checkEngine refuses what the engine is too old for, and would drop.
func (c Containers) checkEngine(ctx context.Context, w core.Workload, spec *containerSpec) error {
	settings := dockerBlock(w)
	for setting, set := range map[core.Field]bool{"docker.platform": settings.Platform != "", "docker.cgroupns_mode": settings.CgroupnsMode != ""} {
		if !set {
			continue
		}
		if err := c.RequireAPI(ctx, "1.41", setting); err != nil {
			return err
		}
	}
	if err := c.requireSharedAPI(ctx, w); err != nil {
		return err
	}
	return c.placeMACs(ctx, spec)
}
