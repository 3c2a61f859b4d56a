package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// objects lists the supporting resources. A new kind is one call of newObject in its backend's list.
func (p *workloadProvider) objects() []resource.Resource {
	return slices.Concat(p.dockerObjects(), p.nomadObjects())
}
