package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// settingsBlock is one backend's part of the provider block, or a block inside that.
// What is unknown reads as unset, so only a block that is known may be used to connect.
type settingsBlock struct {
	path  path.Path
	value types.Object
	diags *diag.Diagnostics
}

func readBlock(ctx context.Context, config tfsdk.Config, name string, diags *diag.Diagnostics) settingsBlock {
	block := settingsBlock{path: path.Root(name), diags: diags}
	diags.Append(config.GetAttribute(ctx, block.path, &block.value)...)
	return block
}

// known looks into nested blocks and lists too.
func (b settingsBlock) known() bool {
	value, err := b.value.ToTerraformValue(context.Background())
	return err == nil && value.IsFullyKnown()
}

func (b settingsBlock) nested(name string) (block settingsBlock, present bool) {
	value, _ := b.value.Attributes()[name].(types.Object)
	return settingsBlock{b.path.AtName(name), value, b.diags}, !value.IsNull()
}

func (b settingsBlock) repeated(name string) (blocks []settingsBlock) {
	list, _ := b.value.Attributes()[name].(types.List)
	for i, element := range list.Elements() {
		value, _ := element.(types.Object)
		blocks = append(blocks, settingsBlock{b.path.AtName(name).AtListIndex(i), value, b.diags})
	}
	return blocks
}

func (b settingsBlock) text(name string) string {
	value, _ := b.value.Attributes()[name].(types.String)
	return value.ValueString()
}

func (b settingsBlock) texts(name string) (texts []string) {
	list, _ := b.value.Attributes()[name].(types.List)
	for _, element := range list.Elements() {
		value, _ := element.(types.String)
		if !value.IsUnknown() && value.ValueString() == "" {
			b.refuse(name, "It has an element that is null or empty. Remove that, for instance with compact().")
		}
		texts = append(texts, value.ValueString())
	}
	return texts
}

func (b settingsBlock) isFalse(name string) bool {
	return types.BoolValue(false).Equal(b.value.Attributes()[name])
}

// address refuses the empty string: a value that went missing must not choose the default backend.
func (b settingsBlock) address(name string) string {
	return b.notEmpty(name, "Give an address, or use null for the default.")
}

// filled refuses the empty string: a value that went missing must not choose the default credentials.
func (b settingsBlock) filled(name string) string {
	return b.notEmpty(name, "Give it a value, or remove the setting.")
}

func (b settingsBlock) notEmpty(name, remedy string) string {
	if types.StringValue("").Equal(b.value.Attributes()[name]) {
		b.refuse(name, "It is empty. "+remedy)
	}
	return b.text(name)
}

func (b settingsBlock) refuse(name, message string) {
	at := b.path.AtName(name)
	b.diags.AddAttributeError(at, "Invalid "+at.String(), message)
}
