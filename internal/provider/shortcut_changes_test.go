package provider

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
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

func TestTheShortcutPlansCreatesAndUpdatesAsTheFrameworkWould(t *testing.T) {
	s := newShortcut(newProvider("test"))
	for name, r := range s.resources {
		t.Run(name, func(t *testing.T) {
			answered := map[bool]bool{}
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
				updates := rapid.Bool().Draw(t, "update")
				if updates {
					req.PriorState = wire(t, r.body().Encode(prior, tftypes.Value{}, r.outputs(prior, core.Outputs{Revision: "1"})))
					req.PriorIdentity = &tfprotov6.ResourceIdentityData{IdentityData: wire(t, r.identity(prior.ID()))}
					req.PriorPrivate = rapid.SampledFrom([][]byte{nil, stored(t, `{"write_restarts":true}`)}).Draw(t, "private")
				}
				sameAnswer(t, s, typ, func(server tfprotov6.ProviderServer) (*tfprotov6.PlanResourceChangeResponse, error) {
					return server.PlanResourceChange(t.Context(), &req)
				})
				answered[updates] = answered[updates] || s.planQuietly(t.Context(), &req) != nil
			})
			if !answered[false] || !answered[true] {
				t.Errorf("the shortcut planned a create: %t, and an update: %t", answered[false], answered[true])
			}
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
	t.Setenv("MARATHON_URL", server.URL)
	app := func(i int) core.Workload { return core.Workload{Name: fmt.Sprint("web-", i), Image: "nginx:1"} }
	for i := range apps {
		definition := fmt.Sprintf(`{"id": "/%s", "instances": 0, "container": {"docker": {"image": "nginx:1"}}}`, app(i).Name)
		request := httptest.NewRequest(http.MethodPost, "/v2/apps", strings.NewReader(definition))
		request.Header.Set("Content-Type", "application/json")
		cluster.ServeHTTP(httptest.NewRecorder(), request)
	}

	s := newShortcut(newProvider("test"))
	r, unset := s.resources[name], must(tfprotov6.RawState{JSON: []byte("{}")}.Unmarshal(settingsSchema().Type().TerraformType(t.Context())))(t)
	refresh := func(w core.Workload) error {
		_, _, err := must(r.lifecycle())(t).Refresh(t.Context(), w, core.Record{})
		return err
	}
	must(s.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{}))(t)
	clitest.Eventually(t, func() error {
		must(s.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: wire(t, unset)}))(t)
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
