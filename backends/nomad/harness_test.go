package nomad_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

const mebibyte = 1 << 20

type harness struct {
	client   *api.Client
	registry string
}

func newHarness(t testing.TB) harness {
	t.Helper()
	client, err := api.NewClient(&api.Config{Address: clitest.NomadAddress(t)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return harness{client, clitest.Registry(t)}
}

func (h harness) Traits() conformance.Traits {
	return conformance.Traits{
		ResourceType: "workload_nomad_job", Registry: h.registry,
		Connection: conformance.Connection{
			Address: h.client.Address(), Block: "nomad", Attribute: "address", Variable: "NOMAD_ADDR", Scheme: "http",
			// An agent without ACLs accepts any token.
			Credentials: map[string]string{"token": conformance.Secret},
		},
		Lacks:                 []string{"port.host_ip", "port.mode", "resources.cpus_reserved"},
		Unstored:              []string{"port.protocol"},
		InPlace:               []string{"health", "rollout"},
		CommandChecksNeedMore: true,
		// While another job hands a fixed port to its successor, Nomad gives that
		// as its reason for passing over the node, and never revises it.
		NoRoom: "memory|port collision",
	}
}

func reading(ctx context.Context, id conformance.ID) *api.QueryOptions {
	return (&api.QueryOptions{Namespace: cmp.Or(id.Namespace, api.DefaultNamespace)}).WithContext(ctx)
}

func writing(ctx context.Context, id conformance.ID) *api.WriteOptions {
	return (&api.WriteOptions{Namespace: cmp.Or(id.Namespace, api.DefaultNamespace)}).WithContext(ctx)
}

func isNotFound(err error) bool {
	refusal, ok := errors.AsType[api.UnexpectedResponseError](err)
	return ok && refusal.StatusCode() == http.StatusNotFound
}

func (h harness) Inspect(ctx context.Context, id conformance.ID) (*conformance.Held, error) {
	job, _, err := h.client.Jobs().Info(id.Name, reading(ctx, id))
	if isNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	held, err := heldJob(job)
	if err != nil {
		return nil, err
	}
	allocations, _, err := h.client.Jobs().Allocations(id.Name, false, reading(ctx, id))
	for _, allocation := range allocations {
		for _, task := range allocation.TaskStates {
			if task.State == "running" {
				held.Instances = append(held.Instances, fmt.Sprint(allocation.ID, " after ", task.Restarts, " restarts"))
			}
		}
	}
	slices.Sort(held.Instances)
	// A destroy leaves the stopped job, with its history, to Nomad's garbage collector.
	if *job.Stop && job.Meta["terraform.workload.destroyed"] != "" && len(held.Instances) == 0 {
		return nil, err
	}
	return held, err
}

func (h harness) CreateNamespace(ctx context.Context, name string) error {
	_, err := h.client.Namespaces().Register(&api.Namespace{Name: name}, writing(ctx, conformance.ID{}))
	return err
}

func (h harness) DeleteNamespace(ctx context.Context, name string) error {
	_, err := h.client.Namespaces().Delete(name, writing(ctx, conformance.ID{}))
	return err
}

func (h harness) Create(ctx context.Context, name string, foreign conformance.Foreign) error {
	task := &api.Task{Name: "server", Driver: "docker", Env: foreign.Env, Config: map[string]any{
		"image": foreign.Image, "ports": []string{"80"}, "labels": []map[string]string{{"unmodelled": foreign.Unmodelled}},
	}}
	job := &api.Job{ID: &name, TaskGroups: []*api.TaskGroup{{
		Name: new("frontend"), Tasks: []*api.Task{task},
		Networks: []*api.NetworkResource{{DynamicPorts: []api.Port{{Label: "80", To: 80}}}},
		Update:   &api.UpdateStrategy{MinHealthyTime: new(2 * time.Second)},
	}}}
	_, _, err := h.client.Jobs().Register(job, writing(ctx, conformance.ID{}))
	return err
}

func (h harness) Edit(ctx context.Context, id conformance.ID, edit conformance.Edit) error {
	job, _, err := h.client.Jobs().Info(id.Name, reading(ctx, id))
	if err != nil {
		return err
	}
	task := job.TaskGroups[0].Tasks[0]
	task.Env, job.Meta = conformance.Merged(task.Env, edit.Env), conformance.Merged(job.Meta, edit.Labels)
	task.Resources.MemoryMB = new(int(edit.Memory / mebibyte))
	_, _, err = h.client.Jobs().Register(job, writing(ctx, id))
	return err
}

func (h harness) Scale(ctx context.Context, id conformance.ID, replicas int) error {
	job, _, err := h.client.Jobs().Info(id.Name, reading(ctx, id))
	if err == nil {
		_, _, err = h.client.Jobs().Scale(id.Name, *job.TaskGroups[0].Name, &replicas, "", false, nil, writing(ctx, id))
	}
	return err
}

func (h harness) Stop(ctx context.Context, id conformance.ID) error {
	return h.deregister(ctx, id, false)
}

func (h harness) Delete(ctx context.Context, id conformance.ID) error {
	return errors.Join(h.freePorts(ctx, id), h.deregister(ctx, id, true))
}

// freePorts ends a job that has ports. A purge would let Nomad hand them out again while the containers still hold them.
func (h harness) freePorts(ctx context.Context, id conformance.ID) error {
	ctx, cancel := context.WithTimeout(ctx, 90*time.Second)
	defer cancel()
	return core.Poll(ctx, func() (bool, error) {
		job, _, err := h.client.Jobs().Info(id.Name, reading(ctx, id))
		switch {
		case isNotFound(err):
			return true, nil
		case err != nil || len(job.TaskGroups[0].Networks) == 0:
			return true, err
		case !*job.Stop:
			return false, h.Stop(ctx, id)
		}
		allocations, _, err := h.client.Jobs().Allocations(id.Name, false, reading(ctx, id))
		return !slices.ContainsFunc(allocations, func(a *api.AllocationListStub) bool {
			return a.ClientStatus == api.AllocClientStatusPending || a.ClientStatus == api.AllocClientStatusRunning
		}), err
	})
}

func (h harness) deregister(ctx context.Context, id conformance.ID, purge bool) error {
	evaluationID, _, err := h.client.Jobs().Deregister(id.Name, purge, writing(ctx, id))
	// Until it is handled, the evaluation would apply to the next job of this name.
	for options := reading(ctx, id); err == nil && evaluationID != ""; {
		evaluation, meta, err := h.client.Evaluations().Info(evaluationID, options)
		if err != nil || evaluation.Status != api.EvalStatusPending {
			return err
		}
		options.WaitIndex = meta.LastIndex
	}
	return err
}
