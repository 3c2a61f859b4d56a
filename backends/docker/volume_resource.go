package docker

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"
	"github.com/docker/docker/api/types/volume"

	"terraform-provider-workload/core"
)

// Volume is a named Docker volume.
type Volume struct {
	ID            string            `field:"id,computed" doc:"The volume's name, which is also its import ID."`
	Name          string            `field:"name,required" doc:"The volume's name."`
	Driver        string            `field:"driver" doc:"The driver. Defaults to local."`
	Options       map[string]string `field:"options" doc:"The driver's options."`
	Labels        map[string]string `field:"labels" doc:"The volume's labels."`
	AllowDataLoss bool              `field:"allow_data_loss" doc:"Whether a change may replace the volume with an empty one. Without it, such a plan is refused."`
	KeepOnDestroy bool              `field:"keep_on_destroy"`
	Timeouts      core.Timeouts     `field:"timeouts"`

	Mountpoint string `field:"mountpoint,computed" doc:"Where the data is on the engine's host."`
}

// VolumeKind describes a volume, which the engine cannot change once it is made.
func VolumeKind() *core.ObjectKind[Volume] {
	return &core.ObjectKind[Volume]{
		Noun:     "Docker volume",
		Names:    core.NameRule{Pattern: regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]+$`), Description: `two or more letters, digits, "_", "." and "-", starting with a letter or digit`},
		Effects:  map[core.Field]core.Effect{"allow_data_loss": core.StateOnly},
		Defaults: Volume{Driver: "local"},
		Check: func(v Volume, _ core.Unknowns) (problems core.Problems) {
			core.ValidateLabels(v.Labels, &problems)
			return problems
		},
		// A plugin's name comes back with its tag.
		Seen: func(live, last Volume) Volume {
			if live.Driver == last.Driver+":latest" {
				live.Driver = last.Driver
			}
			return live
		},
		Refuse: refuseDataLoss,
	}
}

func refuseDataLoss(prior *Volume, want Volume, _ core.Unknowns, changes core.Changes) (problems core.Problems) {
	at := slices.IndexFunc(changes, func(c core.Change) bool { return c.Effect == core.Replace })
	if prior != nil && at >= 0 && !prior.KeepOnDestroy && !want.AllowDataLoss {
		problems.Add(changes[at].Field, "Docker cannot change a volume, so this would replace %q and erase its data. "+
			"Make the configuration match the volume, or set allow_data_loss = true.", prior.Name)
	}
	return problems
}

// Volumes manages an engine's volumes.
type Volumes struct{ *Engine }

// Read implements core.ObjectBackend.
func (v Volumes) Read(ctx context.Context, id core.ID) (o core.ObservedObject[Volume], err error) {
	held, err := v.API.VolumeInspect(ctx, id.Name)
	if err == nil && held.Name == "" {
		err = errors.New("the reply does not describe a volume")
	}
	o.Object = Volume{Name: held.Name, Driver: held.Driver, Options: held.Options, Labels: core.UserLabels(held.Labels), Mountpoint: held.Mountpoint}
	if held.ClusterVolume != nil {
		o.Unsupported = []string{"it is a cluster volume"}
	}
	return o, v.classifyObject(err)
}

// Create implements core.ObjectBackend.
func (v Volumes) Create(ctx context.Context, want Volume) error {
	// The engine would answer with the existing volume, as if it had made it.
	if _, err := v.Read(ctx, core.ID{Name: want.Name}); !errors.Is(err, core.ErrNotFound) {
		return cmp.Or(err, core.ErrExists)
	}
	// The mark also shows who has won if a rival got in between. A create that is repeated changes nothing.
	labels := withWriteMark(want.Labels)
	return v.Outlast(ctx, func() error {
		ctx, cancel := core.Uninterrupted(ctx)
		defer cancel()
		made, err := v.API.VolumeCreate(ctx, volume.CreateOptions{Name: want.Name, Driver: want.Driver, DriverOpts: want.Options, Labels: labels})
		if err == nil && !sameWrite(made.Labels, labels) {
			return core.ErrExists
		}
		return v.ClassifyCreate(err)
	})
}

// Update implements core.ObjectBackend. Every change that concerns the engine is a replacement.
func (Volumes) Update(context.Context, Volume, Volume, core.Changes) error {
	return errors.ErrUnsupported
}

// Delete implements core.ObjectBackend.
func (v Volumes) Delete(ctx context.Context, last Volume) error {
	return v.removeUnused(ctx, func() ([]string, error) { return v.users(ctx, last.Name) }, func() error { return v.API.VolumeRemove(ctx, last.Name, false) })
}

// users leaves out the containers of a removed service, which Swarm is about to remove.
func (v Volumes) users(ctx context.Context, name string) (names []string, err error) {
	containers, err := v.API.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("volume", name))})
	if err != nil || len(containers) == 0 {
		return nil, v.Classify(err)
	}
	services, err := v.allServices(ctx)
	for _, c := range containers {
		if owner := serviceOfTask(c); owner == "" || slices.ContainsFunc(services, func(s swarm.Service) bool { return s.ID == owner }) {
			names = append(names, containerAsUser(c))
		}
	}
	return names, err
}
