package marathon

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
)

// awaitLock returns the one deployment of "web", once that is listed.
func (c cluster) awaitLock(t *testing.T) (lock plan) {
	t.Helper()
	clitest.Eventually(t, func() (err error) {
		if lock, err = c.soleLock(t.Context(), idOf("web")); err == nil && lock.Version == "" {
			err = errors.New("no deployment is listed")
		}
		return err
	})
	return lock
}

func wantConflict(t *testing.T, what string, err error) {
	t.Helper()
	if !errors.Is(err, core.ErrConflict) {
		t.Errorf("%s got %v, want the lock", what, err)
	}
}

var forced = url.Values{"force": {"true"}}

func TestOnlyTheResourcesOwnDeploymentIsForced(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		c, first, second := startCluster(t, running(version, simulator.Faults{})), web("missing:1"), web("missing:2")
		first.Wait, second.Wait = core.Some(false), core.Some(false)
		created := c.apply(t, nil, core.Record{}, first)
		c.awaitLock(t)
		updated := c.apply(t, &first, created.Record, second)
		c.awaitLock(t)

		w := Abilities().ForCreate(web("nginx"))
		w.LastWrite, w.Replicas = updated.Record.LastWrite, core.Some(2)
		_, err := c.Update(t.Context(), w, core.Changes{{Field: core.FieldReplicas, Effect: core.Live}})
		wantConflict(t, "a scale", err)

		check(t, c.call(t.Context(), http.MethodPut, "/v2/apps/web", forced, document{"mem": 77}, nil))
		c.awaitLock(t)
		_, err = c.Update(t.Context(), w, core.Changes{{Field: core.FieldImage, Effect: core.Restart}})
		wantConflict(t, "an update", err)
		wantConflict(t, "a delete", c.Delete(t.Context(), w))
	})
}

func TestAScaleCancelsItsOwnStuckScale(t *testing.T) {
	t.Parallel()
	c, first := startCluster(t, running("", simulator.Faults{})), web("nginx")
	first.Replicas = core.Some(1)
	tooMany := first
	tooMany.Replicas, tooMany.Wait = core.Some(999), core.Some(false)
	stuck := c.apply(t, &first, c.apply(t, nil, core.Record{}, first).Record, tooMany)
	c.awaitLock(t)
	c.apply(t, &tooMany, stuck.Record, first)
	if got := c.stored(t, first.ID()); !strings.Contains(got, `"instances":1,`) {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheDefinitionsOwnDeploymentIsForced(t *testing.T) {
	t.Parallel()
	for path, source := range map[string]string{
		"/v2/apps/web": `{"id": "/web", "container": {"docker": {"image": "missing:1"}}}`,
		"/v2/pods/web": `{"id": "/web", "containers": [{"name": "a", "resources": {}, "image": {"kind": "DOCKER", "id": "missing:1"}}]}`,
	} {
		c := startCluster(t, running("", simulator.Faults{}))
		l, tagged := c.documents(), func(tag string) core.Document { return unawaited(strings.Replace(source, ":1", ":"+tag, 1)) }
		last, err := l.Create(t.Context(), tagged("1"))
		check(t, err)
		c.awaitLock(t)
		last, err = l.Update(t.Context(), last.Document, last.Record, tagged("2"))
		check(t, err)
		c.awaitLock(t)

		theirs, _ := decodeNative(tagged("3").Source)
		check(t, c.call(t.Context(), http.MethodPut, path, forced, theirs, nil))
		c.awaitLock(t)
		live, err := l.Backend.Read(t.Context(), idOf("web"))
		check(t, err)
		parsed, err := l.Backend.Parse(t.Context(), core.DocumentInput{Source: source})
		check(t, err)
		live.LastWrite, last.Document.LastWrite = last.Record.LastWrite, last.Record.LastWrite
		_, err = l.Backend.Write(t.Context(), core.DocumentWrite{ParsedDocument: parsed, Previous: live})
		wantConflict(t, "an update of "+path, err)
		wantConflict(t, "a delete of "+path, l.Backend.Delete(t.Context(), last.Document, live.ID))
	}
}

func TestAResidentAppThatNeverCameUpIsDeletedWithoutConsentOrReceipt(t *testing.T) {
	t.Parallel()
	c, w := startCluster(t, running("", simulator.Faults{})), web("missing")
	w.Settings = &Settings{PersistentVolumes: []PersistentVolume{{Name: "data", Size: core.MiB}}}
	_, err := c.lifecycle().Create(t.Context(), w)
	wantError(t, err, "no such image")
	check(t, c.lifecycle().Delete(t.Context(), w))
	if _, err := c.Read(t.Context(), w.ID()); !errors.Is(err, core.ErrNotFound) {
		t.Errorf("a read got %v", err)
	}
}
