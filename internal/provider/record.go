package provider

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-workload/core"
)

// recordKey holds a core.Record or a core.DocumentRecord in private state, unless the record is empty.
const recordKey = "record"

// privateState is the framework's type, which it does not export.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func decodeRecord[R any](text []byte) (record R, err error) {
	if len(text) > 0 {
		err = json.Unmarshal(text, &record)
	}
	return record, err
}

func readRecord(ctx context.Context, private privateState, diags *diag.Diagnostics) core.Record {
	return readRecordOf[core.Record](ctx, private, diags)
}

func readRecordOf[R any](ctx context.Context, private privateState, diags *diag.Diagnostics) R {
	return readPrivate[R](ctx, private, recordKey, diags)
}

func writeRecord[R any](ctx context.Context, private privateState, record R, diags *diag.Diagnostics) {
	writePrivate(ctx, private, recordKey, record, diags)
}

func readPrivate[R any](ctx context.Context, private privateState, key string, diags *diag.Diagnostics) R {
	text, problems := private.GetKey(ctx, key)
	diags.Append(problems...)
	record, err := decodeRecord[R](text)
	if err != nil {
		diags.AddError("Cannot read the resource's private state", prose(err))
	}
	return record
}

// writePrivate removes the key if the record is empty.
func writePrivate[R any](ctx context.Context, private privateState, key string, record R, diags *diag.Diagnostics) {
	var text []byte
	if !reflect.ValueOf(record).IsZero() {
		text, _ = json.Marshal(record) // Flags and strings always encode.
	}
	diags.Append(private.SetKey(ctx, key, text)...)
}
