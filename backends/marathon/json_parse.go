package marathon

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-workload/core"
)

// parseNative returns the canonical form of a source, or its faults.
func parseNative(source string, server serverInfo) (document, []string) {
	given, err := decodeNative(source)
	if err != nil {
		return nil, []string{err.Error()}
	}
	reader := jsonReader{server: server}
	definition := reader.canonical(given)
	if len(reader.faults) == 0 {
		reader.checkDefinition(definition)
	}
	return definition, reader.faults
}

func decodeNative(source string) (given document, err error) {
	source = core.WithoutBOM(source)
	if err := core.CheckJSONNesting(source); err != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(source), &given)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: it is not valid JSON: %w", 1+strings.Count(source[:max(0, syntax.Offset-1)], "\n"), err)
	}
	switch {
	case err != nil || given == nil:
		return nil, errors.New("it must be one JSON object, which is an app or a pod, with numbers that fit in 64 bits")
	case given["apps"] != nil || given["groups"] != nil || given["pods"] != nil:
		return nil, errors.New("it describes a group. Give each app and pod a resource of its own, with its full ID")
	case given["app"] != nil:
		return nil, errors.New(`it is an answer of Marathon's. Give only the object under "app"`)
	}
	return given, nil
}

// canonical returns the one form of all definitions that mean the same. It has the layout of 1.5 and later.
func (r *jsonReader) canonical(given document) document {
	shape, complete := nativeShapes().app, r.completeApp
	if given.isPod() {
		shape, complete = nativeShapes().pod, r.completePod
	}
	definition := document(r.readObject(shape, given, ""))
	definition["id"] = path.Join("/", textIn(definition["id"]))
	complete(definition)
	for _, network := range definition.children("networks") {
		if name := r.server.Config.DefaultNetworkName; name != "" && network["mode"] == containerMode {
			network.fillAbsent("name", name)
		}
	}
	// Reading it again gives what was added its own defaults, and sorts the sets in their final form.
	return r.readObject(shape, definition, "")
}

func (d document) fillAbsent(key string, value any) {
	if d != nil && d[key] == nil {
		d[key] = value
	}
}

func (d document) hasNetwork(mode string) bool {
	return slices.ContainsFunc(d.children("networks"), func(network document) bool { return network["mode"] == mode })
}

// completeApp translates old spellings, and fills in the defaults that depend on the server or on other members.
func (r *jsonReader) completeApp(app document) {
	r.translateURIs(app)
	r.translatePorts(app)
	r.translateNetwork(app)
	r.completePorts(app)
	app.fillAbsent("maxLaunchDelaySeconds", r.server.defaultMaxLaunchDelay().Seconds())
	completeStorage(app.peek("container").children("volumes"), app, "upgradeStrategy")
	if r.server.atLeast(6) {
		delete(app, "residency") // It is computed from then on.
	} else if hasVolumeOf(app.peek("container").children("volumes"), "persistent") {
		app.fillAbsent("residency", map[string]any{})
	}
	for i, dependency := range listIn(app["dependencies"]) {
		listIn(app["dependencies"])[i] = path.Join("/", textIn(dependency))
	}
	for _, check := range app.children("healthChecks") {
		r.completeHealthCheck(check)
	}
}

var archivePath = regexp.MustCompile(`\.(tar|gz|tgz|tar\.bz2|tbz2|tar\.xz|txz|zip)$`)

func (r *jsonReader) translateURIs(app document) {
	uris, fetch := listIn(app["uris"]), app.children("fetch")
	delete(app, "uris")
	if len(fetch) > 0 {
		mirrored := slices.EqualFunc(uris, fetch, func(uri any, artifact document) bool { return uri == artifact["uri"] })
		r.faultIf(len(uris) > 0 && !mirrored, "uris", "it cannot be combined with fetch. Move these there.")
		return
	}
	for _, uri := range uris {
		file := textIn(uri)
		if parsed, err := url.Parse(file); err == nil {
			file = parsed.Path
		}
		fetch = append(fetch, document{"uri": uri, "extract": archivePath.MatchString(file)})
	}
	app.setChildren("fetch", fetch)
}

func (r *jsonReader) translatePorts(app document) {
	ports, given := app["ports"].([]any)
	delete(app, "ports")
	if given && app["portDefinitions"] != nil {
		mirrored := slices.EqualFunc(ports, app.children("portDefinitions"), func(port any, definition document) bool { return port == definition["port"] })
		r.faultIf(!mirrored, "ports", "it contradicts portDefinitions. Keep one of them.")
	} else if given {
		definitions := make([]document, len(ports))
		for i, port := range ports {
			definitions[i] = document{"port": port}
		}
		app.setChildren("portDefinitions", definitions)
	}
}

func (r *jsonReader) translateNetwork(app document) {
	container, address := app.peek("container"), app.peek("ipAddress")
	docker := container.peek("docker")
	r.faultIf(container["type"] == "MESOS" && (docker["network"] != nil || len(docker.children("portMappings")) > 0),
		"container.docker", "a MESOS container takes no network or portMappings here. Use networks and container.portMappings.")
	if container["portMappings"] != nil {
		r.faultIf(len(docker.children("portMappings")) > 0, "container.docker.portMappings", "it cannot be combined with container.portMappings. Keep one of them.")
	} else if docker["portMappings"] != nil {
		container["portMappings"] = docker["portMappings"]
	}
	delete(docker, "portMappings")
	if docker["network"] == nil && address == nil {
		return
	}

	r.faultIf(app["networks"] != nil, "networks", "it cannot be combined with container.docker.network or ipAddress. Keep one of them.")
	r.faultIf(address != nil && (docker["network"] == "HOST" || docker["network"] == "BRIDGE"), "ipAddress", "it needs the Docker network USER. Remove one of them.")
	discovers := len(address.peek("discovery").children("ports")) > 0
	r.faultIf(discovers && (container["type"] == "DOCKER" || container["portMappings"] != nil),
		"ipAddress.discovery", "it cannot be combined with a DOCKER container or with portMappings. Use container.portMappings.")
	if docker["network"] == "USER" {
		app.child("ipAddress")
	}
	isMesosBridge := docker["network"] == nil && address["networkName"] == "mesos-bridge"
	mappings, definitions := container["portMappings"], app["portDefinitions"]
	for _, lost := range fromLayout14(app) {
		r.faultIf(true, lost, "Marathon 1.5 and later have no place for it. Remove it.")
	}
	// The layout is new now. What the ports mean in it is for completePorts to say.
	if app["portDefinitions"] = definitions; !discovers && app["container"] != nil {
		app.peek("container")["portMappings"] = mappings
	}
	if isMesosBridge {
		app.setChildren("networks", []document{{"mode": bridgeMode, "labels": address["labels"]}})
	}
}

// completePorts leaves an app with port definitions or with mappings, whichever its network uses.
func (r *jsonReader) completePorts(app document) {
	app.fillAbsent("networks", []any{map[string]any{"mode": hostMode}})
	defaultPort := []any{map[string]any{"name": "default"}}
	if app.hasNetwork(hostMode) {
		r.faultIf(len(app.peek("container").children("portMappings")) > 0, "container.portMappings",
			`Marathon would drop mappings on the host network. Use portDefinitions, or "networks": [{"mode": "container/bridge"}].`)
		delete(app.peek("container"), "portMappings")
		app.fillAbsent("portDefinitions", defaultPort)
		return
	}

	app.fillAbsent("container", map[string]any{"type": "MESOS"})
	container := app.peek("container")
	if !r.server.atLeast(5) {
		defaultPort = []any{}
	}
	container.fillAbsent("portMappings", defaultPort)
	mappings := container.children("portMappings")
	for i, definition := range app.children("portDefinitions") {
		// 1.4 mirrors the service ports here, so many definitions have them.
		mirrored := i < len(mappings) && (numberIn(definition["port"]) == 0 || definition["port"] == mappings[i]["servicePort"]) && definition["labels"] == nil
		r.faultIf(!mirrored, elementPath("portDefinitions", i), "Marathon would drop ports and portDefinitions outside the host network. Use container.portMappings.")
	}
	delete(app, "portDefinitions")
	delete(app, "requirePorts") // A mapping always gets the host port that it names.
	for _, mapping := range mappings {
		if app.hasNetwork(bridgeMode) {
			mapping.fillAbsent("hostPort", 0)
		}
	}
}

func (r *jsonReader) completeHealthCheck(check document) {
	protocol := textIn(check["protocol"])
	isHTTP, byMarathon := strings.Contains(protocol, "HTTP"), protocol != "COMMAND" && !strings.HasPrefix(protocol, mesosPrefix)
	drop := func(dropped bool, key string, harmless ...any) {
		if dropped {
			r.faultIf(check[key] != nil && !slices.ContainsFunc(harmless, func(value any) bool { return sameValue(value, check[key]) }),
				"healthChecks."+key, "a %s check has no use for it. Remove it.", protocol)
			delete(check, key)
		}
	}
	drop(protocol == "COMMAND", "path")
	drop(!isHTTP, "path", "/")
	drop(!isHTTP || !byMarathon, "ignoreHttp1xx", false)
	drop(byMarathon, "delaySeconds", defaultCheckDelay)
	drop(protocol != "COMMAND", "command")
	drop(protocol == "COMMAND", "port")
	drop(protocol == "COMMAND", "portIndex", 0)
	if protocol != "COMMAND" && check["port"] == nil {
		// Marathon may add it only at the next write, and would then restart the app.
		check.fillAbsent("portIndex", 0)
	}
}

func hasVolumeOf(volumes []document, kind string) bool {
	return slices.ContainsFunc(volumes, func(volume document) bool { return volume[kind] != nil })
}

// completeStorage fills in what depends on the volumes. The strategies are members of scheduling.
func completeStorage(volumes []document, scheduling document, upgradeKey string) {
	for _, volume := range volumes {
		if volume.peek("persistent")["profileName"] != nil {
			volume.peek("persistent").fillAbsent("type", "mount")
		}
		volume.peek("persistent").fillAbsent("type", "root")
	}
	if hasVolumeOf(volumes, "persistent") {
		scheduling.fillAbsent("unreachableStrategy", "disabled")
	}
	if hasVolumeOf(volumes, "persistent") || hasVolumeOf(volumes, "external") {
		scheduling.fillAbsent(upgradeKey, map[string]any{"minimumHealthCapacity": 0.5, "maximumOverCapacity": 0})
	}
	scheduling.fillAbsent("unreachableStrategy", map[string]any{})
	scheduling.fillAbsent(upgradeKey, map[string]any{})
}
