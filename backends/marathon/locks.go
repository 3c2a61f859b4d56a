package marathon

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"terraform-provider-workload/core"
)

// plan is a running deployment, which is the lock on all that it affects.
type plan struct {
	// Version is that of the write which started it.
	Version                    string
	AffectedApps, AffectedPods []string
	// Steps differ in shape between servers.
	Steps json.RawMessage
}

func (a *Apps) plansFor(ctx context.Context, id core.ID) ([]plan, error) {
	var plans []plan
	err := a.get(ctx, "/v2/deployments", nil, &plans)
	return slices.DeleteFunc(plans, func(p plan) bool { return !slices.Contains(slices.Concat(p.AffectedApps, p.AffectedPods), appID(id)) }), err
}

// Receipt implements core.Locking with the version, which a write shares with its deployment.
func (r receipt) Receipt() string { return r.Version.Format(time.RFC3339Nano) }

// soleLock returns the deployment that forcing a write would cancel, if there is just one and it affects nothing else.
func (a *Apps) soleLock(ctx context.Context, id core.ID) (plan, error) {
	plans, err := a.plansFor(ctx, id)
	if len(plans) != 1 || len(plans[0].AffectedApps)+len(plans[0].AffectedPods) != 1 {
		return plan{}, err
	}
	return plans[0], err
}

func (p plan) startedBy(receipt string) bool {
	version := parseVersion(p.Version)
	return !version.IsZero() && version.Equal(parseVersion(receipt))
}

// creates reports whether it is the first deployment of its app or pod.
func (p plan) creates() bool { return p.hasStep("Start") }

func (p plan) hasStep(verb string) bool {
	return bytes.Contains(p.Steps, []byte(`"`+verb+`Application"`)) || bytes.Contains(p.Steps, []byte(`"`+verb+`Pod"`))
}

// mayForce reports whether forcing a write would cancel the write with this receipt, and nothing else.
// A write that only scales may not cancel a restart, which it would leave half done.
func (a *Apps) mayForce(ctx context.Context, id core.ID, receipt string, onlyScales bool) (bool, error) {
	lock, err := a.soleLock(ctx, id)
	return lock.startedBy(receipt) && (!onlyScales || !lock.hasStep("Restart")), err
}

// parseVersion reads a version, which may lack its seconds when they are zero. It is zero if there is none.
func parseVersion(text string) time.Time {
	version, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		version, _ = time.Parse("2006-01-02T15:04Z07:00", text)
	}
	return version
}
