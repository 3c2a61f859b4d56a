package provider

import (
	"bytes"
	"encoding/json"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"pgregory.net/rapid"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
	"terraform-provider-workload/internal/provider/body"
)

type fatal interface{ Fatal(...any) }

func must[T any](value T, err error) func(fatal) T {
	return func(t fatal) T {
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wire(t fatal, value tftypes.Value) *tfprotov6.DynamicValue {
	return new(must(tfprotov6.NewDynamicValue(value.Type(), value))(t))
}

func noOutputs(b *body.Body) body.Outputs {
	outputs := b.UnknownOutputs()
	for name, value := range outputs {
		outputs[name] = tftypes.NewValue(value.Type(), nil)
	}
	return outputs
}

func stored(t fatal, record string) []byte {
	return must(json.Marshal(map[string][]byte{"record": []byte(record)}))(t)
}

// sameAnswer makes one call through the shortcut and again past it.
func sameAnswer[Response any](t *rapid.T, s shortcut, typ tftypes.Type, call func(tfprotov6.ProviderServer) (Response, error)) Response {
	decoded := cmp.Transformer("decode", func(value tfprotov6.DynamicValue) string {
		if identity, err := value.Unmarshal(identityType); err == nil {
			return identity.String()
		}
		return must(value.Unmarshal(typ))(t).String()
	})
	short, long := must(call(s))(t), must(call(s.frameworkServer))(t)
	if diff := cmp.Diff(long, short, decoded); diff != "" {
		t.Fatalf("(-framework +shortcut):\n%s", diff)
	}
	return short
}

func TestTheShortcutValidatesAndPlansAsTheFrameworkWould(t *testing.T) {
	s := newShortcut(newProvider("test"))
	unsettled := stored(t, `{"unsettled":true}`)
	for name, r := range s.resources {
		t.Run(name, func(t *testing.T) {
			coretest.Check(t, func(t *rapid.T) {
				w, typ := coretest.Workload(r.abilities()).Draw(t, "workload"), r.body().Type()
				config := wire(t, r.body().Encode(w, tftypes.Value{}, noOutputs(r.body())))
				state := wire(t, r.body().Encode(w, tftypes.Value{}, r.outputs(w, core.Outputs{Revision: "1"})))
				private := rapid.SampledFrom([][]byte{nil, stored(t, `{"completed":true}`), unsettled}).Draw(t, "private")

				plan := sameAnswer(t, s, typ, func(server tfprotov6.ProviderServer) (*tfprotov6.PlanResourceChangeResponse, error) {
					return server.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
						TypeName: name, Config: config, PriorState: state, ProposedNewState: state, PriorPrivate: private,
						PriorIdentity: &tfprotov6.ResourceIdentityData{IdentityData: wire(t, r.identity(w.ID()))},
					})
				})
				if known := must(plan.PlannedState.Unmarshal(typ))(t).IsFullyKnown(); known == bytes.Equal(private, unsettled) {
					t.Fatalf("with the private state %s, the plan is empty: %t", private, known)
				}

				w.Name = rapid.SampledFrom([]string{w.Name, "not valid"}).Draw(t, "name")
				verdict := sameAnswer(t, s, typ, func(server tfprotov6.ProviderServer) (*tfprotov6.ValidateResourceConfigResponse, error) {
					config := wire(t, r.body().Encode(w, tftypes.Value{}, noOutputs(r.body())))
					return server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{TypeName: name, Config: config})
				})
				if refused := len(verdict.Diagnostics) > 0; refused != (w.Name == "not valid") {
					t.Fatalf("%q was refused: %t", w.Name, refused)
				}
			})
		})
	}
}

func TestTheShortcutUpgradesAndReadsAsTheFrameworkWould(t *testing.T) {
	cluster := simulator.New(simulator.Options{})
	server := httptest.NewServer(cluster)
	t.Cleanup(func() { server.Close(); cluster.Close() })
	t.Setenv("MARATHON_URL", server.URL)

	const name = "workload_marathon_app"
	s := newShortcut(newProvider("test"))
	r, settings := s.resources[name], settingsSchema().Type().TerraformType(t.Context())
	unset := must(tfprotov6.RawState{JSON: []byte("{}")}.Unmarshal(settings))(t)
	must(s.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{}))(t)
	must(s.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: wire(t, unset)}))(t)
	outcome := must(must(r.lifecycle())(t).Create(t.Context(), core.Workload{Name: "web", Image: "nginx:1"}))(t)

	coretest.Check(t, func(t *rapid.T) {
		// The app is as stored, has drifted, or is gone.
		app, image := rapid.SampledFrom([]string{"web", "gone"}).Draw(t, "app"), rapid.SampledFrom([]string{"nginx:1", "nginx:2"}).Draw(t, "image")
		state := `{"name":"` + app + `","id":"` + app + `","image":"` + image + `","revision":"` + outcome.Revision + `","endpoints":{}` +
			rapid.SampledFrom([]string{`,"port":[],"health":[]`, `,"port":[]`, `,"port":[],"health":[],"withdrawn":1`}).Draw(t, "rest") + `}`

		upgraded := sameAnswer(t, s, r.body().Type(), func(server tfprotov6.ProviderServer) (*tfprotov6.UpgradeResourceStateResponse, error) {
			return server.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{TypeName: name, RawState: &tfprotov6.RawState{JSON: []byte(state)}})
		})
		read := sameAnswer(t, s, r.body().Type(), func(server tfprotov6.ProviderServer) (*tfprotov6.ReadResourceResponse, error) {
			return server.ReadResource(t.Context(), &tfprotov6.ReadResourceRequest{TypeName: name, CurrentState: upgraded.UpgradedState})
		})
		if got := r.body().Decode(must(read.NewState.Unmarshal(r.body().Type()))(t)).Workload.Image; (got == "nginx:1") != (app == "web") {
			t.Fatalf("%s was read with the image %q: %v", app, got, read.Diagnostics)
		}
	})
}
