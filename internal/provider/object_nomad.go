package provider

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

func (p *workloadProvider) nomadObjects() []resource.Resource {
	return []resource.Resource{
		newObject(p, "nomad_namespace", "A Nomad namespace. The settings of Nomad Enterprise are left as they are.",
			nomad.NamespaceKind, onNomad[nomad.Namespace, nomad.NamespaceBackend]).succeeding(namespaceSuccession()),
		newObject(p, "nomad_node_pool", "A Nomad node pool. The settings of Nomad Enterprise are left as they are.",
			nomad.NodePoolKind, onNomad[nomad.NodePool, nomad.NodePoolBackend]),
		newObject(p, "nomad_acl_policy", "A Nomad ACL policy, for tokens or for the identity of a job.",
			nomad.ACLPolicyKind, onNomad[nomad.ACLPolicy, nomad.ACLPolicyBackend]),
		p.nomadVariable(),
	}
}

func (p *workloadProvider) nomadVariable() *objectResource[nomad.Variable] {
	return newObject(p, "nomad_variable", "A Nomad variable, with plain, sensitive and write-only items.",
		nomad.VariableKind, onNomad[nomad.Variable, nomad.VariableBackend]).succeeding(variableSuccession())
}

func onNomad[M any, B interface {
	~struct{ Jobs *nomad.Jobs }
	core.ObjectBackend[M]
}](c *connections) (core.ObjectBackend[M], error) {
	jobs, err := c.nomad()
	return B{jobs}, err
}

// variableSource has one map of items, as only a resource's configuration tells plain ones from secret ones.
func (p *workloadProvider) variableSource() dataSource {
	r, model := p.nomadVariable(), sync.OnceValue(body.NewModel[nomad.VariableItems])
	return dataSource{
		typeName:    r.resourceType,
		description: func() string { return "Reads a Nomad variable that is managed elsewhere." },
		lookup:      func() body.Lookup { return model().SecretLookup(core.FieldName, core.FieldNamespace) },
		read: func(ctx context.Context, config tftypes.Value) (encoded tftypes.Value, subject string, err error) {
			id := r.kind().ParseID(r.formatID(idIn(config)))
			lifecycle, err := r.lifecycle()
			if err != nil {
				return encoded, r.subject(id), err
			}
			variable, err := lifecycle.Backend.(nomad.VariableBackend).LookUp(ctx, id)
			return model().Encode(variable, tftypes.Value{}), r.subject(id), err
		},
	}
}
