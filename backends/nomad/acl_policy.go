package nomad

import (
	"context"
	"regexp"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// ACLPolicy is a workload_nomad_acl_policy.
type ACLPolicy struct {
	Name          string     `field:"name,required" doc:"The policy's name."`
	Description   string     `field:"description" doc:"What it is for."`
	Rules         string     `field:"rules,required" doc:"The rules, in HCL or JSON."`
	Job           JobBinding `field:"job" doc:"The workloads whose identities get the policy, with no token."`
	KeepOnDestroy bool       `field:"keep_on_destroy" doc:"Whether destroy only forgets the policy. It counts once it has been applied."`
	ID            string     `field:"id,computed" doc:"The import ID, which is the name."`
}

// JobBinding selects workload identities.
type JobBinding struct {
	Namespace string `field:"namespace" doc:"The job's namespace. Defaults to default when name is set. By itself it stands for every job there."`
	JobID     string `field:"name" doc:"The job's ID."`
	Group     string `field:"group" doc:"One group of the job."`
	Task      string `field:"task" doc:"One task of the group."`
}

// ACLPolicyKind describes ACL policies.
func ACLPolicyKind() *core.ObjectKind[ACLPolicy] {
	return &core.ObjectKind[ACLPolicy]{
		Noun:    "Nomad ACL policy",
		Names:   core.NameRule{Pattern: regexp.MustCompile(`^[a-zA-Z0-9-]{1,128}$`), Description: `up to 128 letters, digits and "-"`},
		Effects: liveEffects("description", "rules", "job"),
		Check:   checkPolicy,
		Seen: func(live, last ACLPolicy) ACLPolicy {
			if live.Job == last.Job.complete() {
				live.Job = last.Job
			}
			return live
		},
	}
}

func (b JobBinding) complete() JobBinding {
	if b.JobID != "" && b.Namespace == "" {
		b.Namespace = api.DefaultNamespace
	}
	return b
}

func checkPolicy(policy ACLPolicy, unknown core.Unknowns) core.Problems {
	problems := checkDescription(policy.Description)
	if strings.TrimSpace(policy.Rules) == "" && !unknown.Has("rules") {
		problems.Add("rules", `It is empty. Give at least one rule, as in namespace "default" { policy = "read" }.`)
	}
	if policy.Job.Group != "" && policy.Job.JobID == "" && !unknown.Has("job.name") {
		problems.Add("job.group", "A group belongs to a job. Set name too.")
	}
	if policy.Job.Task != "" && policy.Job.Group == "" && !unknown.Has("job.group") {
		problems.Add("job.task", "A task belongs to a group. Set group too.")
	}
	return problems
}

// ACLPolicyBackend implements core.ObjectBackend.
type ACLPolicyBackend struct{ Jobs *Jobs }

func (b ACLPolicyBackend) named(name string) registered {
	return registered{b.Jobs, "/v1/acl/policy/", name}
}

func (p ACLPolicy) members() core.Tree {
	members := core.Tree{"Description": p.Description, "Rules": p.Rules, "JobACL": nil}
	if p.Job != (JobBinding{}) {
		members["JobACL"] = api.JobACL(p.Job.complete())
	}
	return members
}

// Read implements core.ObjectBackend.
func (b ACLPolicyBackend) Read(ctx context.Context, id core.ID) (core.ObservedObject[ACLPolicy], error) {
	var held api.ACLPolicy
	err := b.named(id.Name).read(ctx, &held)
	return core.ObservedObject[ACLPolicy]{Object: ACLPolicy{Name: held.Name, Description: held.Description, Rules: held.Rules, Job: JobBinding(core.ValueOf(held.JobACL))}}, err
}

// Create implements core.ObjectBackend.
func (b ACLPolicyBackend) Create(ctx context.Context, want ACLPolicy) error {
	return b.named(want.Name).create(ctx, want.members())
}

// Update implements core.ObjectBackend.
func (b ACLPolicyBackend) Update(ctx context.Context, _, want ACLPolicy, _ core.Changes) error {
	return b.named(want.Name).update(ctx, want.members())
}

// Delete implements core.ObjectBackend.
func (b ACLPolicyBackend) Delete(ctx context.Context, last ACLPolicy) error {
	return b.named(last.Name).remove(ctx)
}
