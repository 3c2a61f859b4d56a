package marathon

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"terraform-provider-workload/core"
)

// Marathon assigns service ports from this range, unless it is told otherwise.
const firstAssignedPort, lastAssignedPort = 10000, 20000

// Sources implements core.DocumentBackend with the shortest JSON that means the same.
func (d Definitions) Sources(ctx context.Context, stored *core.StoredDocument) ([]core.StoredSource, error) {
	server, err := d.Apps.server(ctx)
	if err != nil {
		return nil, err
	}
	if err := core.RefuseImport(unimportable(stored.Tree)); err != nil {
		return nil, err
	}
	definition, err := sendable(stored.Tree)
	if err != nil {
		return nil, err
	}
	leaveOpen(definition, server)
	meaning := func() string {
		reader := jsonReader{server: server}
		canonical := reader.canonical(definition)
		return compactJSON(canonical) + strconv.Itoa(len(reader.faults))
	}
	whole := meaning()
	shorten(map[string]any(definition), func() bool { return meaning() == whole })

	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(definition); err != nil {
		return nil, err
	}
	// Marathon may hold what validate refuses, such as storeUrls.
	return []core.StoredSource{{Text: text.String()}}, core.RefuseImport(checkOffline(text.String()))
}

func unimportable(definition document) (settings []string) {
	for _, lost := range listIn(definition[lostField]) {
		settings = append(settings, textIn(lost))
	}
	labels := map[string]string{}
	for name, value := range definition.peek("labels") {
		labels[name] = textIn(value)
	}
	for _, name := range core.NotedSecrets(labels) {
		settings = append(settings, "the secret variable "+name+", which json would show in plain text")
	}
	return settings
}

// leaveOpen removes what Marathon or a scaler has chosen, and keeps the ports and the role that someone must have asked for.
func leaveOpen(definition document, server serverInfo) {
	delete(definition.counter(), "instances")
	delete(definition.peek("labels"), restartLabel)
	if definition["role"] == server.Config.MesosRole || definition["role"] == "*" {
		delete(definition, "role")
	}
	ports, key := definition.servicePorts()
	for _, port := range ports {
		if number := numberIn(port[key]); definition["requirePorts"] != true && number >= firstAssignedPort && number <= lastAssignedPort {
			delete(port, key)
		}
	}
}

// shorten removes each member without which the definition still means the same.
func shorten(value any, meansTheSame func() bool) {
	for _, element := range listIn(value) {
		shorten(element, meansTheSame)
	}
	object, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		member := object[name]
		if delete(object, name); meansTheSame() {
			continue
		}
		object[name] = member
		// Marathon itself takes an upgrade strategy only whole, and what users name has no defaults.
		if !slices.Contains([]string{"upgradeStrategy", "env", "environment", "labels"}, name) {
			shorten(member, meansTheSame)
		}
	}
}
