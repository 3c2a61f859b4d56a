package hclgen

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// Workloads writes the workloads of one backend.
type Workloads struct {
	resourceType string
	abilities    *core.Abilities
	body         *body.Body
}

// NewWorkloads returns the writer for a resource type, such as workload_nomad_job.
func NewWorkloads(resourceType string, abilities *core.Abilities) Workloads {
	return Workloads{resourceType, abilities, body.New(abilities)}
}

// Add writes a workload as it is spelt, and returns what validate would say of that.
// Fields that the backend does not support are left out.
func (k Workloads) Add(f *File, w core.Workload) (*Resource, core.Problems) {
	value := k.body.Encode(w, tftypes.Value{}, k.body.UnknownOutputs())
	id := w.ID()
	if id.Namespace == k.abilities.Defaults.Namespace {
		id.Namespace = ""
	}
	return f.Add(k.resourceType, id.Joined("_"), k.body.Outline(value)), k.body.Validate(value).Problems
}

// Problems returns what validate would say of a workload as written.
func (k Workloads) Problems(w core.Workload) core.Problems { return k.body.Problems(w) }

// AddObject writes a supporting object, such as a network, without its defaults.
func AddObject[M any](f *File, resourceType string, kind *core.ObjectKind[M], object M) *Resource {
	model := body.NewObjectModel(kind)
	value := model.Encode(kind.Minimal(object), tftypes.Value{})
	return f.Add(resourceType, kind.ID(object).Name, model.Outline(value))
}
