package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

var (
	identityType     = tftypes.Object{AttributeTypes: map[string]tftypes.Type{"name": tftypes.String, "namespace": tftypes.String}}
	nameIdentityType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{"name": tftypes.String}}
)

func identitySchema(noun string, namespaced bool) identityschema.Schema {
	attributes := map[string]identityschema.Attribute{
		"name": identityschema.StringAttribute{RequiredForImport: true, Description: "The " + noun + "'s name."},
	}
	if namespaced {
		attributes["namespace"] = identityschema.StringAttribute{OptionalForImport: true, Description: "The " + noun + "'s namespace."}
	}
	return identityschema.Schema{Attributes: attributes}
}

func identityValue(id core.ID, namespaced bool) tftypes.Value {
	values := map[string]tftypes.Value{"name": tftypes.NewValue(tftypes.String, id.Name)}
	if !namespaced {
		return tftypes.NewValue(nameIdentityType, values)
	}
	if values["namespace"] = tftypes.NewValue(tftypes.String, nil); id.Namespace != "" {
		values["namespace"] = tftypes.NewValue(tftypes.String, id.Namespace)
	}
	return tftypes.NewValue(identityType, values)
}

// importReference returns the import's ID, or else its identity in the same form.
func importReference(req resource.ImportStateRequest, formatID func(core.ID) string) string {
	if req.ID != "" || req.Identity == nil {
		return req.ID
	}
	return formatID(idIn(req.Identity.Raw))
}

// idIn reads the name and namespace of any value that has them. What is null or absent is empty.
func idIn(value tftypes.Value) (id core.ID) {
	var attributes map[string]tftypes.Value
	// The schema guarantees the types.
	_ = value.As(&attributes)
	for name, text := range map[string]*string{"name": &id.Name, "namespace": &id.Namespace} {
		if attribute, present := attributes[name]; present {
			_ = attribute.As(text)
		}
	}
	return id
}
