package provider

import (
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// onlyRecord reads private state as it is on the wire, unless it holds more than a record.
func onlyRecord(private []byte) (record []byte, plain bool) {
	if len(private) == 0 {
		return nil, true
	}
	var keys map[string][]byte
	if json.Unmarshal(private, &keys) != nil || len(keys) != 1 {
		return nil, false
	}
	return keys[recordKey], json.Valid(keys[recordKey])
}

func wirePrivate(record []byte) (private []byte) {
	if len(record) > 0 {
		private, _ = json.Marshal(map[string][]byte{recordKey: record}) // Bytes always encode.
	}
	return private
}

func wireValue(typ tftypes.Type, value tftypes.Value, diags *diag.Diagnostics) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(typ, value)
	if err != nil {
		diags.AddError("Cannot encode the resource", prose(err))
		return nil
	}
	return &encoded
}

func wireIdentity(identity tftypes.Value, diags *diag.Diagnostics) *tfprotov6.ResourceIdentityData {
	return &tfprotov6.ResourceIdentityData{IdentityData: wireValue(identityType, identity, diags)}
}

func wireDiagnostics(diags diag.Diagnostics) (converted []*tfprotov6.Diagnostic) {
	for _, d := range diags {
		each := &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: d.Summary(), Detail: d.Detail()}
		if d.Severity() == diag.SeverityWarning {
			each.Severity = tfprotov6.DiagnosticSeverityWarning
		}
		if located, has := d.(diag.DiagnosticWithPath); has {
			each.Attribute = wirePath(located.Path())
		}
		converted = append(converted, each)
	}
	return converted
}

// wirePath knows the steps of a schema without sets.
func wirePath(p path.Path) *tftypes.AttributePath {
	converted := tftypes.NewAttributePath()
	for _, step := range p.Steps() {
		switch step := step.(type) {
		case path.PathStepAttributeName:
			converted = converted.WithAttributeName(string(step))
		case path.PathStepElementKeyInt:
			converted = converted.WithElementKeyInt(int(step))
		case path.PathStepElementKeyString:
			converted = converted.WithElementKeyString(string(step))
		}
	}
	return converted
}

// wireAttributes sorts the paths of top-level attributes. Their Append has dropped any repeats.
func wireAttributes(paths path.Paths) (converted []*tftypes.AttributePath) {
	var names []string
	for _, p := range paths {
		names = append(names, p.String())
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		converted = append(converted, tftypes.NewAttributePath().WithAttributeName(name))
	}
	return converted
}
