package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// objects lists the supporting resources. A new kind is one call of newObject here.
func (p *workloadProvider) objects() []resource.Resource {
	return []resource.Resource{}
}
