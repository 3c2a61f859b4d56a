package conformance

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-workload/internal/clitest"
)

// label is the name, in the configuration, of the resource under test.
const label = "it"

var quote = clitest.Quote

// fixture is one case's folder, and the workload that it is about.
type fixture struct {
	*clitest.Folder
	t       *testing.T
	harness Harness
	traits  Traits
	cli     clitest.CLI
	id      ID
}

func newFixture(t *testing.T, harness Harness, cli clitest.CLI) *fixture {
	f := fixture{t: t, harness: harness, traits: harness.Traits(), cli: cmp.Or(cli, clitest.Terraform)}
	return f.elsewhere().about(ID{Name: clitest.UniqueName("conf-")})
}

// elsewhere returns a fixture for the same workload, in a new folder with no state.
func (f fixture) elsewhere() *fixture {
	f.Folder = clitest.New(f.t, f.cli)
	f.connect(quote(f.traits.Connection.Address))
	return &f
}

// about returns a fixture in the same folder for another workload, which it removes when the test ends.
func (f fixture) about(id ID) *fixture {
	f.id = id
	f.cleanUp(func(ctx context.Context) error { return f.harness.Delete(ctx, id) })
	return &f
}

// inNamespace returns a fixture for a workload of the same name in a new namespace.
func (f *fixture) inNamespace() *fixture {
	namespace := clitest.UniqueName("conf-")
	f.must(f.harness.CreateNamespace(f.t.Context(), namespace))
	f.cleanUp(func(ctx context.Context) error { return f.harness.DeleteNamespace(ctx, namespace) })
	return f.about(ID{f.id.Name, namespace})
}

func (f *fixture) cleanUp(remove func(context.Context) error) {
	f.t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
		defer cancel()
		clitest.Eventually(f.t, func() error { return remove(ctx) })
	})
}

func (f *fixture) must(err error) { f.t.Helper(); clitest.Must(f.t, err) }

// connect writes the provider block, given the address as an expression.
func (f *fixture) connect(address string) {
	f.configureProvider(map[string]string{f.traits.Connection.Attribute: address}, f.traits.Connection.Credentials)
}

// connectByEnvironment leaves the address out of the provider block.
func (f *fixture) connectByEnvironment(address string) {
	f.Setenv(f.traits.Connection.Variable, address)
	f.configureProvider(nil, f.traits.Connection.Credentials)
}

func (f *fixture) configureProvider(expressions, texts map[string]string) {
	var lines strings.Builder
	for name, expression := range expressions {
		fmt.Fprintf(&lines, "    %s = %s\n", name, expression)
	}
	for name, text := range texts {
		fmt.Fprintf(&lines, "    %s = %s\n", name, quote(text))
	}
	f.WriteFile("provider.tf", fmt.Sprintf("provider \"workload\" {\n  %s {\n%s  }\n}\n", f.traits.Connection.Block, &lines))
}

func (f *fixture) address() string { return f.traits.ResourceType + "." + label }

func (f *fixture) importID() string {
	return strings.TrimSuffix(f.id.Name+"@"+f.id.Namespace, "@")
}

func (f *fixture) image(tag string) string { return f.traits.Registry + "/lab/" + tag }

// running is the part of a body that chooses one of the lab's images.
func (f *fixture) running(tag string) body { return body{"image": quote(f.image(tag))} }

// minimal is the least that a body must say.
func (f *fixture) minimal() body {
	b := f.running("web:1").with(body{"name": quote(f.id.Name)})
	if f.id.Namespace != "" {
		b["namespace"] = quote(f.id.Namespace)
	}
	return b
}

// write makes the resource the minimal body with the parts laid over it.
func (f *fixture) write(parts ...body) {
	f.Write(f.minimal().with(parts...).fitted(f.traits).resource(f.traits.ResourceType, label))
}

// deploy writes and applies a body, and returns what the backend then holds.
func (f *fixture) deploy(parts ...body) *Held {
	f.t.Helper()
	f.write(parts...)
	f.Apply()
	return f.held()
}

// createForeign has another tool start the workload.
func (f *fixture) createForeign() *Held {
	f.t.Helper()
	foreign := Foreign{Image: f.image("web:1"), Env: map[string]string{"OWNER": "someone else"}, Unmodelled: "kept.example"}
	f.must(f.harness.Create(f.t.Context(), f.id.Name, foreign))
	held := f.awaitInstances(1)
	expect(f, "the setting outside the model", held.Unmodelled, foreign.Unmodelled)
	return held
}

func (f *fixture) state() *clitest.Resource {
	f.t.Helper()
	resource := f.State(f.address())
	if resource == nil {
		f.t.Fatalf("%s is not in the state", f.address())
	}
	return resource
}

func (f *fixture) inspect() *Held {
	f.t.Helper()
	held, err := f.harness.Inspect(f.t.Context(), f.id)
	f.must(err)
	return held
}

func (f *fixture) held() *Held {
	f.t.Helper()
	held := f.inspect()
	if held == nil {
		f.t.Fatalf("the backend does not hold %s", f.importID())
	}
	return held
}
