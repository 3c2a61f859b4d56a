package docker

import (
	"context"
	"errors"
	"slices"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"terraform-provider-workload/core"
)

// leftBy returns the container that a killed swap of name has left under the suffix, or ErrNotFound.
func (c Containers) leftBy(ctx context.Context, name, suffix string) (container.InspectResponse, error) {
	left, err := c.find(ctx, name+suffix)
	// An old container may be an imported one, without a label, but is always stopped by then.
	if err == nil && left.Config.Labels[swapLabel] != name && (suffix != lastSuffix || left.State.Running) {
		err = core.ErrNotFound
	}
	return left, err
}

// heir returns the new container of a swap that was killed between its two renames, as if it had the name already.
// It was healthy by then, and holds the volumes. Otherwise the error is ErrNotFound.
func (c Containers) heir(ctx context.Context, name string) (container.InspectResponse, error) {
	if last, err := c.leftBy(ctx, name, lastSuffix); err != nil {
		return last, err
	}
	next, err := c.leftBy(ctx, name, nextSuffix)
	if err == nil {
		next.Name = "/" + name
	}
	return next, err
}

// settleSwap finishes a killed swap that had an heir, and removes what any other has left. abandoned means that a new container went.
func (c Containers) settleSwap(ctx context.Context, name string) (abandoned bool, err error) {
	if _, err = c.find(ctx, name); errors.Is(err, core.ErrNotFound) {
		var heir container.InspectResponse
		if heir, err = c.heir(ctx, name); err == nil {
			err = c.rename(ctx, heir.ID, name)
		}
	}
	for _, suffix := range []string{nextSuffix, lastSuffix} {
		if unlessGone(err) != nil {
			break
		}
		var left container.InspectResponse
		if left, err = c.leftBy(ctx, name, suffix); err == nil {
			abandoned, err = abandoned || suffix == nextSuffix, c.remove(ctx, left.ID)
		}
	}
	return abandoned, unlessGone(err)
}

// HasDebris implements core.Sweeper. One list serves a whole refresh, and is nearly always empty.
func (c Containers) HasDebris(ctx context.Context, w core.Workload) (bool, error) {
	listed, err := c.swapNames.Get(func() ([]container.Summary, error) {
		named := filters.NewArgs(filters.Arg("name", nextSuffix+"$"), filters.Arg("name", lastSuffix+"$"))
		return c.API.ContainerList(ctx, container.ListOptions{All: true, Filters: named})
	})
	name := w.ID().Joined(separator)
	for _, suffix := range []string{nextSuffix, lastSuffix} {
		if slices.ContainsFunc(listed, func(s container.Summary) bool { return summaryName(s) == name+suffix }) {
			if _, err := c.leftBy(ctx, name, suffix); !errors.Is(err, core.ErrNotFound) {
				return err == nil, err
			}
		}
	}
	return false, c.Classify(err)
}

// Sweep implements core.Sweeper.
func (c Containers) Sweep(ctx context.Context, id core.ID) error {
	_, err := c.settleSwap(ctx, id.Joined(separator))
	return err
}

func unlessGone(err error) error {
	if errors.Is(err, core.ErrNotFound) {
		return nil
	}
	return err
}
