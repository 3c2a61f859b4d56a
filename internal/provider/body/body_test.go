package body_test

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"pgregory.net/rapid"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
	"terraform-provider-workload/internal/provider/body"
)

func outputs(b *body.Body) body.Outputs { return b.KnownOutputs("web", core.Outputs{}) }

// A field that a backend honours but the vocabulary lacks fails here, as it does not come back.
func TestEveryFieldSurvivesTerraform(t *testing.T) {
	for _, a := range []*core.Abilities{docker.ContainerAbilities(), docker.ServiceAbilities(), nomad.Abilities(), marathon.Abilities()} {
		t.Run(a.Noun, func(t *testing.T) {
			b := body.New(a)
			coretest.Check(t, func(t *rapid.T) {
				w, unrelated := coretest.Workload(a).Draw(t, "workload"), coretest.Workload(a).Draw(t, "written")
				got := b.Decode(b.Encode(w, b.Encode(unrelated, tftypes.Value{}, outputs(b)), outputs(b)))
				if w.Settings == nil && got.Workload.Settings != nil && reflect.ValueOf(got.Workload.Settings).Elem().IsZero() {
					got.Workload.Settings = nil // An empty block and none are one value.
				}
				if diff := cmp.Diff(body.Decoded{Workload: w}, got, cmpopts.EquateEmpty()); diff != "" {
					t.Fatalf("(-encoded +decoded):\n%s", diff)
				}
			})
		})
	}
}

func value(t *testing.T, b *body.Body, json string) tftypes.Value {
	t.Helper()
	decoded, err := tfprotov6.RawState{JSON: []byte(json)}.Unmarshal(b.Type())
	if err != nil {
		t.Fatal(err)
	}
	return b.Plan(decoded, tftypes.Value{}, core.Workload{}, outputs(b))
}

func TestDriftKeepsTheSpellingOfEverythingElse(t *testing.T) {
	b := body.New(docker.ContainerAbilities())
	written := value(t, b, `{"name":"web", "image":"docker.io/library/nginx", "command":[], "env":{"A":null},
		"resources":{"cpus":0.1,"memory":"536870912"}, "port":[{"container":"80"},{"container":"443","host":"0"}]}`)
	w := b.Decode(written).Workload
	w.Resources.CPUs, w.Ports = 300, w.Ports[1:]

	want := value(t, b, `{"name":"web", "image":"docker.io/library/nginx", "command":[], "env":{"A":null},
		"resources":{"cpus":0.3,"memory":"536870912"}, "port":[{"container":"443","host":"0"}]}`)
	if got := b.Encode(w, written, outputs(b)); !got.Equal(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPlanKeepsThePriorSpellingOfEqualValues(t *testing.T) {
	b := body.New(docker.ContainerAbilities())
	prior := value(t, b, `{"name":"web", "image":"nginx", "resources":{"memory":"512m"}, "health":[{"http":"/","interval":"60s","timeout":"1s"}]}`)
	config := value(t, b, `{"name":"web", "image":"nginx:latest", "resources":{"memory":"512MiB"}, "health":[{"http":"/","interval":"1m","timeout":"2s"}]}`)

	want := value(t, b, `{"name":"web", "image":"nginx", "resources":{"memory":"512m"}, "health":[{"http":"/","interval":"60s","timeout":"2s"}]}`)
	if got := b.Plan(config, prior, core.Workload{}, outputs(b)); !got.Equal(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// The entry may have been unknown in the plan that is being applied.
func TestAPlanKeepsAnEntryThatTurnsOutNull(t *testing.T) {
	b := body.New(docker.ContainerAbilities())
	prior := value(t, b, `{"name":"web", "image":"nginx", "env":{"B":"b"}}`)
	config := value(t, b, `{"name":"web", "image":"nginx", "env":{"A":null, "B":"b"}}`)
	if got := b.Plan(config, prior, core.Workload{}, outputs(b)); !got.Equal(config) {
		t.Errorf("got  %s\nwant %s", got, config)
	}
}
