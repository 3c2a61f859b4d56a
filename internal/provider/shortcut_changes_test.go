package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"pgregory.net/rapid"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
	"terraform-provider-workload/internal/clitest"
)

// samePlan leaves out the state of a plan that failed, which the CLI ignores.
func samePlan(t *rapid.T, s shortcut, typ tftypes.Type, req *tfprotov6.PlanResourceChangeRequest, before func()) *tfprotov6.PlanResourceChangeResponse {
	return sameAnswer(t, s, typ, func(server tfprotov6.ProviderServer) (*tfprotov6.PlanResourceChangeResponse, error) {
		before()
		plan, err := server.PlanResourceChange(t.Context(), req)
		if slices.ContainsFunc(plan.Diagnostics, func(d *tfprotov6.Diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError }) {
			plan.PlannedState = nil
		}
		if len(plan.RequiresReplace) == 0 {
			plan.RequiresReplace = nil
		}
		return plan, err
	})
}

// configure connects to a Marathon, as each run of the CLI does anew.
func configure(t *testing.T, s shortcut, url string) {
	t.Setenv("MARATHON_URL", url)
	unset := must(tfprotov6.RawState{JSON: []byte("{}")}.Unmarshal(settingsSchema().Type().TerraformType(t.Context())))(t)
	must(s.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{}))(t)
	must(s.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: wire(t, unset)}))(t)
}

func TestTheShortcutServesADocumentAsTheFrameworkWould(t *testing.T) {
	const name = "workload_marathon_json"
	cluster := simulator.New(simulator.Options{})
	server := httptest.NewServer(cluster)
	t.Cleanup(func() { server.Close(); cluster.Close() })
	s := newShortcut(newProvider("test"))
	configure(t, s, server.URL)
	r := s.direct[name].(*documentResource)
	document := func(source string) core.Document { return core.Document{Source: source, Wait: core.Some(false)} }
	const source = `{"id": "/web", "cmd": "run", "instances": 0}`
	created := must(must(r.lifecycle())(t).Create(t.Context(), document(source)))(t)
	typ, private := r.model().Type(), stored(t, string(must(json.Marshal(created.Record))(t)))

	coretest.Check(t, func(t *rapid.T) {
		// The app is as stored, has drifted, or is gone.
		last, fate := created.Document, rapid.SampledFrom([]string{"same", "drifted", "gone"}).Draw(t, "fate")
		switch last.Fields = maps.Clone(last.Fields); fate {
		case "drifted":
			last.Fields["cmd"] = "other"
		case "gone":
			last.ID = "gone"
		}
		state := wire(t, r.model().Encode(last, tftypes.Value{}))
		readRequest := &tfprotov6.ReadResourceRequest{TypeName: name, CurrentState: state, Private: private}
		read := sameAnswer(t, s, typ, func(server tfprotov6.ProviderServer) (*tfprotov6.ReadResourceResponse, error) {
			return server.ReadResource(t.Context(), readRequest)
		})
		if current, _ := r.model().Decode(must(read.NewState.Unmarshal(typ))(t)); maps.Equal(current.Fields, created.Document.Fields) == (fate == "gone") {
			t.Fatalf("an app that is %s was read with the fields %v", fate, current.Fields)
		} else if fate == "gone" {
			return
		}

		// The configuration is the same, restarts it, replaces it, or is invalid.
		edit := rapid.SampledFrom([][2]string{{"run", "run"}, {"run", "walk"}, {"/web", "/other"}, {"cmd", "cmdd"}, {"{", ""}}).Draw(t, "edit")
		config := wire(t, r.model().Encode(document(strings.Replace(source, edit[0], edit[1], 1)), tftypes.Value{}))
		sameAnswer(t, s, typ, func(server tfprotov6.ProviderServer) (*tfprotov6.ValidateResourceConfigResponse, error) {
			return server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{TypeName: name, Config: config})
		})
		destroys := rapid.Bool().Draw(t, "destroy")
		if destroys {
			config = wire(t, tftypes.NewValue(typ, nil))
		}
		plan := samePlan(t, s, typ, &tfprotov6.PlanResourceChangeRequest{
			TypeName: name, Config: config, ProposedNewState: config, PriorState: state, PriorPrivate: private, PriorIdentity: read.NewIdentity,
		}, func() { must(s.ReadResource(t.Context(), readRequest))(t) })
		if replaces := len(plan.RequiresReplace) > 0; fate == "same" && !destroys && replaces != (edit[1] == "/other") {
			t.Fatalf("the edit %q replaces it: %t", edit, replaces)
		}
	})
}

func TestTheShortcutPlansCreatesAndUpdatesAsTheFrameworkWould(t *testing.T) {
	s := newShortcut(newProvider("test"))
	for name, r := range s.resources {
		t.Run(name, func(t *testing.T) {
			coretest.Check(t, func(t *rapid.T) {
				workloads, typ := coretest.Workload(r.abilities()), r.body().Type()
				prior, w := workloads.Draw(t, "prior"), workloads.Draw(t, "workload")
				if rapid.Bool().Draw(t, "same identity") {
					w.Name, w.Namespace = prior.Name, prior.Namespace
				}
				config := r.body().Encode(w, tftypes.Value{}, noOutputs(r.body()))
				if rapid.Bool().Draw(t, "unknown") {
					var attributes map[string]tftypes.Value
					_ = config.As(&attributes) // It is an object, which shares this map.
					unknown := rapid.SampledFrom([]string{"name", "env", "port", "resources"}).Draw(t, "attribute")
					attributes[unknown] = tftypes.NewValue(attributes[unknown].Type(), tftypes.UnknownValue)
				}
				req := tfprotov6.PlanResourceChangeRequest{TypeName: name, Config: wire(t, config), ProposedNewState: wire(t, config), PriorState: wire(t, tftypes.NewValue(typ, nil))}
				if rapid.Bool().Draw(t, "update") {
					req.PriorState = wire(t, r.body().Encode(prior, tftypes.Value{}, r.outputs(prior, core.Outputs{Revision: "1"})))
					req.PriorIdentity = &tfprotov6.ResourceIdentityData{IdentityData: wire(t, r.identity(prior.ID()))}
					req.PriorPrivate = rapid.SampledFrom([][]byte{nil, stored(t, `{"write_restarts":true}`)}).Draw(t, "private")
				}
				samePlan(t, s, typ, &req, func() {})
			})
		})
	}
}

func TestAnApplyEndsReadingAhead(t *testing.T) {
	const name, apps = "workload_marathon_app", 60
	cluster := simulator.New(simulator.Options{})
	var asked sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Path, nil)
		time.Sleep(30 * time.Millisecond) // This makes the backend distant.
		cluster.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { server.Close(); cluster.Close() })
	app := func(i int) core.Workload { return core.Workload{Name: fmt.Sprint("web-", i), Image: "nginx:1"} }
	for i := range apps {
		definition := fmt.Sprintf(`{"id": "/%s", "instances": 0, "container": {"docker": {"image": "nginx:1"}}}`, app(i).Name)
		request := httptest.NewRequest(http.MethodPost, "/v2/apps", strings.NewReader(definition))
		request.Header.Set("Content-Type", "application/json")
		cluster.ServeHTTP(httptest.NewRecorder(), request)
	}

	s := newShortcut(newProvider("test"))
	r := s.resources[name]
	refresh := func(w core.Workload) error {
		_, _, err := must(r.lifecycle())(t).Refresh(t.Context(), w, core.Record{})
		return err
	}
	clitest.Eventually(t, func() error {
		configure(t, s, server.URL)
		asked.Clear()
		for i := range apps - 1 {
			if err := refresh(app(i)); err != nil {
				t.Fatal(err)
			}
			if _, singly := asked.Load("/v2/apps/" + app(i).Name); !singly {
				return nil
			}
		}
		return errors.New("no app was read in bulk")
	})

	last, none := app(apps-1), wire(t, tftypes.NewValue(r.body().Type(), nil))
	deleted := must(s.ApplyResourceChange(t.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: name, Config: none, PlannedState: none, PriorState: wire(t, r.body().Encode(last, tftypes.Value{}, r.outputs(last, core.Outputs{}))),
	}))(t)
	if err := refresh(last); !errors.Is(err, core.ErrNotFound) {
		t.Errorf("after its delete (%v), the app's refresh gave %v", deleted.Diagnostics, err)
	}
}
