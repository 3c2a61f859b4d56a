package marathon

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

// Definitions runs apps and pods from their native JSON.
type Definitions struct{ Apps *Apps }

var _ core.DocumentBackend = Definitions{}

// In implements core.DocumentBackend. Marathon has no regions.
func (d Definitions) In(string) core.DocumentBackend { return d }

// Preview implements core.DocumentBackend. Marathon has no dry run for one definition.
func (Definitions) Preview(context.Context, *core.ParsedDocument) core.DocumentPreview {
	return core.DocumentPreview{}
}

// Resolve implements core.Finder.
func (d Definitions) Resolve(ctx context.Context, reference string) (core.ID, error) {
	return d.Apps.Resolve(ctx, reference)
}

// Namespaces implements core.Finder.
func (d Definitions) Namespaces(ctx context.Context, name string) ([]string, error) {
	namespaces, err := d.Apps.Namespaces(ctx, name)
	var pods []reference
	if err == nil {
		err = d.Apps.get(ctx, podsPath, nil, &pods)
	}
	for _, pod := range pods {
		if id := idOf(pod.ID); id.Name == name {
			namespaces = append(namespaces, id.Namespace)
		}
	}
	return namespaces, err
}

// Parse implements core.DocumentBackend. It asks the server only for its version.
func (d Definitions) Parse(ctx context.Context, input core.DocumentInput) (*core.ParsedDocument, error) {
	server, err := d.Apps.server(ctx)
	if err != nil {
		return nil, err
	}
	definition, faults := parseNative(input.Source, server)
	if len(faults) > 0 {
		return nil, errors.New(strings.Join(faults, "\n"))
	}
	if err := server.refuseWithdrawn(definition); err != nil {
		// Without its attribute, which is one of workload_marathon_app.
		return nil, errors.New(err.Error())
	}
	if !definition.isPod() {
		if _, err := d.Apps.shaped(ctx, definition); err != nil {
			// The advice after the first sentence is in the terms of workload_marathon_app.
			limit, _, _ := strings.Cut(err.Error(), ". ")
			return nil, errors.New(limit + ". Use a DOCKER container, or the host network")
		}
	}
	return &core.ParsedDocument{ID: idOf(textIn(definition["id"])), Tree: withKind(definition)}, nil
}

func withKind(definition document) document {
	if definition.isPod() {
		definition[kindField] = "pod"
	}
	return definition
}

// sendable returns a copy with only what Marathon knows.
func sendable(tree document) (document, error) {
	definition, err := core.Clone(tree)
	delete(definition, kindField)
	delete(definition, lostField)
	delete(definition, foreignField)
	return definition, err
}

// Read implements core.DocumentBackend.
func (d Definitions) Read(ctx context.Context, id core.ID) (*core.StoredDocument, error) {
	return d.read(ctx, id, d.Apps.find)
}

func (d Definitions) read(ctx context.Context, id core.ID, find core.ReadFunc[heldApp]) (*core.StoredDocument, error) {
	held, err := find(ctx, id)
	if errors.Is(err, core.ErrNotFound) {
		var status podStatus
		status, err = d.Apps.findPod(ctx, id)
		held = heldApp{document: status.Spec}
	}
	if err != nil {
		return nil, err
	}
	server, err := d.Apps.server(ctx)
	if err != nil {
		return nil, err
	}
	if held.residency != nil {
		held.document["residency"] = map[string]any(held.residency)
	}
	writeRestarts := held.document.lacksCheckPort()
	if len(held.HealthChecks) > 0 {
		held.document = maps.Clone(held.document)
		held.document.setChildren("healthChecks", held.runningChecks())
	}
	// What the server holds is what it accepts, so the reader's faults are of no interest.
	reader := jsonReader{server: server}
	definition := withKind(reader.canonical(held.document))
	for _, lost := range append(held.lost, noteForeign(definition, reader.foreign)...) {
		definition[lostField] = append(listIn(definition[lostField]), lost)
	}
	generation := textIn(definition.peek("labels")[restartLabel]) + held.VersionInfo.LastConfigChangeAt.Format(time.RFC3339Nano)
	return &core.StoredDocument{ID: id, Tree: definition, Generation: generation, WriteRestarts: writeRestarts}, nil
}

// Write implements core.DocumentBackend.
func (d Definitions) Write(ctx context.Context, write core.DocumentWrite) (_ core.Deployment, err error) {
	defer func() { err = inNativeTerms(err) }()
	definition, err := sendable(write.Tree)
	if err != nil {
		return nil, err
	}
	if write.Previous == nil {
		return d.create(ctx, write.ID, definition)
	}
	keepOpen(definition, write.Previous.Tree)
	// Marathon stores some edits of a pod, such as of executorResources, without exchanging its instances.
	if write.Restart || definition.isPod() && !sameButCount(definition, write.Previous.Tree) {
		definition.child("labels")[restartLabel] = rand.Text()
	}
	return d.update(ctx, definition, write.Previous, sameButCount(definition, write.Previous.Tree) && !write.Previous.WriteRestarts)
}

// Restore implements core.DocumentBackend.
func (d Definitions) Restore(ctx context.Context, earlier, current *core.StoredDocument) (core.Deployment, error) {
	definition, err := sendable(earlier.Tree)
	if err != nil {
		return nil, err
	}
	return d.update(ctx, definition, current, false)
}

func (d Definitions) create(ctx context.Context, id core.ID, definition document) (core.Deployment, error) {
	// Marathon would tell only of a holder of the same kind.
	if _, err := d.Read(ctx, id); err == nil {
		return nil, core.ErrExists
	} else if !errors.Is(err, core.ErrNotFound) {
		return nil, err
	}
	definition.counter().fillAbsent("instances", 1)
	if definition.isPod() {
		return d.Apps.writePod(ctx, id, definition, nil, false)
	}
	written, err := d.Apps.post(ctx, id, definition)
	if err != nil {
		return nil, err
	}
	return &deployment{apps: d.Apps, id: id, receipt: written, native: true}, nil
}

func (d Definitions) update(ctx context.Context, definition document, live *core.StoredDocument, onlyScales bool) (core.Deployment, error) {
	force, err := d.Apps.mayForce(ctx, live.ID, live.LastWrite, onlyScales)
	if err != nil {
		return nil, err
	}
	if definition.isPod() {
		return d.Apps.writePod(ctx, live.ID, definition, live.Tree, force)
	}
	var written receipt
	if sameButCount(definition, live.Tree) && live.Tree[lostField] == nil {
		// A whole definition could restart the app over a default that it has never had. Limits are erased unless they are sent.
		count := document{"instances": definition["instances"], "resourceLimits": definition["resourceLimits"]}
		written, err = d.Apps.put(ctx, live.ID, count, forcing(force))
	} else {
		keepForeign(definition, live.Tree)
		written, err = d.Apps.replace(ctx, live.ID, definition, force)
	}
	if err != nil {
		return nil, err
	}
	return &deployment{apps: d.Apps, id: live.ID, receipt: written, native: true}, nil
}

// Delete implements core.DocumentBackend.
func (d Definitions) Delete(ctx context.Context, last core.Document, id core.ID) error {
	request := removal{id: id, lastWrite: last.LastWrite, allowed: last.AllowVolumeLoss, consent: core.FieldAllowVolumeLoss}
	if last.Fields[kindField] != "" {
		return d.Apps.deletePod(ctx, request)
	}
	return d.Apps.deleteApp(ctx, request)
}

// counter returns the object that has "instances".
func (d document) counter() document {
	if d.isPod() {
		return d.peek("scaling")
	}
	return d
}

// servicePorts returns an app's ports, and the member of each that holds the service port.
func (d document) servicePorts() (ports []document, key string) {
	if d["portDefinitions"] != nil {
		return d.children("portDefinitions"), "port"
	}
	return d.peek("container").children("portMappings"), "servicePort"
}

// keepOpen gives a definition the live values of what it leaves open, which a replacement would reset.
func keepOpen(definition, live document) {
	definition.counter().fillAbsent("instances", live.counter()["instances"])
	if role := live["role"]; role != nil {
		definition.fillAbsent("role", role)
	}
	if restart := live.peek("labels")[restartLabel]; restart != nil {
		definition.child("labels")[restartLabel] = restart
	}
	ports, key := definition.servicePorts()
	held, heldKey := live.servicePorts()
	// A port keeps its number by its name, or else by its position.
	for _, byName := range []bool{true, false} {
		for i, port := range ports {
			at := i
			if byName {
				at = slices.IndexFunc(held, func(other document) bool { return port["name"] != nil && other["name"] == port["name"] })
			}
			if at < 0 || at >= len(held) || numberIn(port[key]) != 0 {
				continue
			}
			if number := held[at][heldKey]; !slices.ContainsFunc(ports, func(other document) bool { return sameValue(other[key], number) }) {
				port[key] = number
			}
		}
	}
}

// sameButCount reports whether going from one canonical definition to the other only scales.
func sameButCount(a, b document) bool {
	rest := func(definition document) document {
		definition = maps.Clone(definition)
		for _, key := range []string{"instances", "scaling", "version", kindField, lostField, foreignField} {
			delete(definition, key)
		}
		return definition
	}
	return sameValue(rest(a), rest(b))
}
