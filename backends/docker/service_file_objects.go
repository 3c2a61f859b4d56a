package docker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// Each version of a file block is a config or secret of its own, named SERVICE.file-12HEX.
// The digits are random, since a hash would let anyone test guesses at a secret.
var fileObjectSuffix = regexp.MustCompile(`^[0-9a-f]{12}$`)

// fileOfLabel names the service that a config or secret was made for.
const fileOfLabel = core.ReservedLabelPrefix + "file-of"

// maxObjectSize is the most that Swarm takes as a secret, and before Engine 23 as a config.
const maxObjectSize = 500*core.KiB - 1

// emptyTemplate stands for an empty file, as Swarm refuses empty data.
const emptyTemplate = `{{""}}`

// fileObjectPrefix leaves room for the digits in the 64 characters that a name may have.
func fileObjectPrefix(service string) string { return fmt.Sprintf("%.46s.file-", service) }

func isFileObject(service, name string) bool {
	suffix, prefixed := strings.CutPrefix(name, fileObjectPrefix(service))
	return prefixed && fileObjectSuffix.MatchString(suffix)
}

func (s Services) createFileObject(ctx context.Context, service string, file core.File) (mountedObject, error) {
	if file.Kept && file.Data == nil {
		return mountedObject{}, errors.New("someone has just taken it off the service; plan again")
	}
	var suffix [6]byte
	_, _ = rand.Read(suffix[:]) // It never fails.
	object := mountedObject{secret: file.Secret, name: fmt.Sprintf("%s%x", fileObjectPrefix(service), suffix)}
	spec := swarm.SecretSpec{Annotations: swarm.Annotations{Name: object.name, Labels: map[string]string{fileOfLabel: service}}, Data: file.Data}
	if len(file.Data) == 0 {
		spec.Data, spec.Templating = []byte(emptyTemplate), &swarm.Driver{Name: "golang"}
	}
	var err error
	object.id, err = s.createSealed(ctx, s.storeOf(object), spec)
	return object, err
}

func (s Services) readFileObject(ctx context.Context, id string) ([]byte, error) {
	config, _, err := s.API.ConfigInspectWithRaw(ctx, id)
	if config.Spec.Templating != nil && string(config.Spec.Data) == emptyTemplate {
		return []byte{}, nil
	}
	return config.Spec.Data, s.Classify(err)
}

// fileObjects lists all that were made for a service, whether or not it exists.
func (s Services) fileObjects(ctx context.Context, service string) (objects []mountedObject, err error) {
	own := filters.NewArgs(filters.Arg("label", fileOfLabel+"="+service))
	secrets, err := s.API.SecretList(ctx, swarm.SecretListOptions{Filters: own})
	if err != nil {
		return nil, s.Classify(err)
	}
	configs, err := s.API.ConfigList(ctx, swarm.ConfigListOptions{Filters: own})
	for _, secret := range secrets {
		objects = append(objects, mountedObject{secret: true, id: secret.ID, name: secret.Spec.Name})
	}
	for _, config := range configs {
		objects = append(objects, mountedObject{id: config.ID, name: config.Spec.Name})
	}
	return objects, s.Classify(err)
}

// removeObjects leaves those that a service uses, as one does after a write whose answer was lost.
func (s Services) removeObjects(ctx context.Context, objects []mountedObject) (failed error) {
	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	for _, object := range objects {
		if err := s.storeOf(object).remove(ctx, object.id); unlessGone(s.classifyObject(err)) != nil && !strings.Contains(err.Error(), "is in use by") {
			failed = errors.Join(failed, fmt.Errorf("cannot remove %s, which held a file: %w", object.name, s.Classify(err)))
		}
	}
	return failed
}

// unmounted returns those of the objects that the spec does not name.
func unmounted(objects []mountedObject, spec swarm.ServiceSpec) []mountedObject {
	mounted := mountedObjects(spec)
	return slices.DeleteFunc(slices.Clone(objects), func(object mountedObject) bool {
		return slices.ContainsFunc(mounted, func(m mountedObject) bool { return m.id == object.id })
	})
}

// pruneFiles removes the objects of a service's earlier versions.
func (s Services) pruneFiles(ctx context.Context, id string) error {
	held, err := s.inspect(ctx, id)
	if err != nil {
		return err
	}
	objects, err := s.fileObjects(ctx, held.Spec.Name)
	if err != nil {
		return err
	}
	old := unmounted(objects, held.Spec)
	older := unmounted(old, core.ValueOf(held.PreviousSpec))
	// A job is never rolled back, and would run again if it were written.
	if len(older) == len(old) || modeOf(held.Spec.Mode).IsJob() {
		return s.removeObjects(ctx, old)
	}
	tasks, err := s.tasks(ctx, id)
	if err != nil {
		return err
	}
	if isRollingOut(held, tasks) {
		// Swarm may yet go back to the previous spec, whose files wait for the next write.
		return s.removeObjects(ctx, older)
	}
	// Writing the spec over itself makes it the previous one too, so `docker service rollback` cannot name what is gone.
	if err := s.write(ctx, held, swarm.ServiceUpdateOptions{}); err != nil {
		return err
	}
	return s.removeObjects(ctx, old)
}
