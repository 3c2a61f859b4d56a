package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-workload/core"
)

// wirePrivate is private state as the framework puts it on the wire.
type wirePrivate map[string][]byte

// onlyRecord decodes private state, and reports whether it holds nothing but a record.
func onlyRecord(text []byte) (private wirePrivate, record core.Record, plain bool) {
	private = wirePrivate{}
	if len(text) == 0 {
		return private, record, true
	}
	if json.Unmarshal(text, &private) != nil || len(private) != 1 || private[recordKey] == nil {
		return nil, record, false
	}
	record, err := decodeRecord[core.Record](private[recordKey])
	return private, record, err == nil
}

func (p wirePrivate) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) {
	return p[key], nil
}

func (p wirePrivate) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	if p[key] = value; len(value) == 0 {
		delete(p, key)
	}
	return nil
}

func (p wirePrivate) encode() (text []byte) {
	if len(p) > 0 {
		text, _ = json.Marshal(p) // Bytes always encode.
	}
	return text
}
