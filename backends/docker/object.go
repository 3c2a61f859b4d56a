package docker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/backends/docker/engine"
	"terraform-provider-workload/core"
)

var (
	// objectAbsent is the engine's own wording, which a proxy's 404 page does not have.
	objectAbsent = regexp.MustCompile(`(?i)no such (volume|image|network|secret|config)|(network|secret|config) \S+ not found|image not known`)
	stillInUse   = regexp.MustCompile(`(?i)active endpoints|is in use|is being used`)
)

// classifyObject also recognises a supporting object that does not exist.
func (e *Engine) classifyObject(err error) error {
	if errdefs.IsNotFound(err) && objectAbsent.MatchString(err.Error()) {
		return core.Classify(core.ErrNotFound, err)
	}
	return e.Classify(err)
}

// isIDOf reports whether a reference is enough of an engine's ID to stand for it.
func isIDOf(id, reference string) bool {
	const shortest = 12
	return len(reference) >= shortest && strings.HasPrefix(id, reference)
}

// withWriteMark returns a copy of labels with a new core.WriteLabel.
func withWriteMark(labels map[string]string) map[string]string {
	marked := map[string]string{}
	maps.Copy(marked, labels)
	marked[core.WriteLabel] = rand.Text()
	return marked
}

// sameWrite reports whether held has the mark that withWriteMark gave sent.
func sameWrite(held, sent map[string]string) bool {
	return held[core.WriteLabel] == sent[core.WriteLabel]
}

// usersPatience lets a user go that the same run is destroying.
const usersPatience = 5 * time.Second

// removeUnused removes an object once nothing uses it. Users that stay fail it soon.
// What only the engine knows of, such as a removed service's tasks, is waited out.
func (e *Engine) removeUnused(ctx context.Context, users func() ([]string, error), remove func() error) error {
	start, refusal := time.Now(), error(nil)
	err := core.Poll(ctx, func() (bool, error) {
		names, err := users()
		if err != nil {
			return false, err
		}
		if len(names) > 0 {
			slices.Sort(names)
			refusal = fmt.Errorf("it is in use by:\n  - %s\n\nRemove them first. If Terraform manages them and is replacing this resource, "+
				"give it a new name and create_before_destroy, which moves them over", strings.Join(names, "\n  - "))
			if time.Since(start) > usersPatience {
				return false, refusal
			}
			return false, nil
		}
		if err = remove(); err != nil && stillInUse.MatchString(err.Error()) {
			refusal = errors.New(engine.Message(err))
			return false, nil
		}
		return true, e.classifyObject(err)
	})
	if err != nil && ctx.Err() != nil {
		return errors.Join(err, refusal)
	}
	return err
}

// allServices returns nothing on an engine that is not a Swarm manager.
func (e *Engine) allServices(ctx context.Context) ([]swarm.Service, error) {
	if info, err := e.Info(ctx); err != nil || !info.Swarm.ControlAvailable {
		return nil, err
	}
	services, err := e.API.ServiceList(ctx, swarm.ServiceListOptions{})
	return services, e.Classify(err)
}

// serviceOfTask returns the ID of the service that a container runs a task of, or "".
func serviceOfTask(c container.Summary) string { return c.Labels["com.docker.swarm.service.id"] }

func containerAsUser(c container.Summary) string {
	return fmt.Sprintf("container %s (%s)", summaryName(c), c.State)
}

func summaryName(c container.Summary) string {
	name := c.ID
	if len(c.Names) > 0 {
		// The other names are those of links, which are longer.
		name = slices.MinFunc(c.Names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	}
	return strings.TrimPrefix(name, "/")
}
