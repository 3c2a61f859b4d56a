package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

var _ resource.ResourceWithMoveState = (*workloadResource)(nil)

// MoveState lists what a moved block may come from. A mover that does not know the source type leaves its response alone.
func (r *workloadResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{
		// One mover a line.
	}
}
