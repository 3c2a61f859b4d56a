package simulator

import (
	"net/http"
	"strings"
)

// readAs14 drops, without a word, what Marathon 1.4 does not know, and fills what only it fills.
func readAs14(app object) error {
	uris, _ := app["uris"].([]any)
	if len(uris) > 0 && len(objectsAt(app, "fetch")) > 0 {
		return &apiError{status: http.StatusBadRequest, Message: "Invalid JSON",
			Details: violations{{Path: "/", Errors: []string{"You cannot specify both uris and fetch fields"}}}}
	}
	container, docker := objectAt(app, "container"), objectAt(app, "container", "docker")
	delete(app, "networks")
	delete(app, "tty")
	delete(container, "portMappings")
	delete(docker, "pullConfig")
	fill(objectAt(app, "upgradeStrategy"), "minimumHealthCapacity", 1)
	fill(objectAt(app, "upgradeStrategy"), "maximumOverCapacity", 1)

	// There is no default mapping, and port definitions add none.
	if network := docker["network"]; network == "BRIDGE" || network == "USER" {
		fill(docker, "portMappings", []any{})
		delete(app, "ports")
		delete(app, "portDefinitions")
	} else if app["ipAddress"] != nil && len(objectsAt(objectAt(app, "ipAddress", "discovery"), "ports")) == 0 {
		fill(app, "container", object{"type": engineMesos})
		fill(objectAt(app, "container"), "portMappings", []any{})
	}
	return nil
}

// showAs14 gives an app the layout of 1.4, with its mirrored fields and its empty values.
func showAs14(app object) {
	showNetworkAs14(app)
	uris := []any{}
	for _, artifact := range objectsAt(app, "fetch") {
		uris = append(uris, artifact["uri"])
	}
	app["uris"] = uris
	for _, check := range objectsAt(app, "healthChecks") {
		if protocol, _ := check["protocol"].(string); protocol != protocolCommand && !strings.HasPrefix(protocol, "MESOS_") {
			delete(check, "delaySeconds")
		}
	}
	for _, key := range []string{"cmd", "args", "user", "container", "ipAddress", "residency", "taskKillGracePeriodSeconds"} {
		fill(app, key, nil)
	}
	for _, key := range []string{"constraints", "dependencies", "fetch", "healthChecks", "readinessChecks", "storeUrls"} {
		fill(app, key, []any{})
	}
	fill(app, "env", object{})
	fill(app, "secrets", object{})
}

func showNetworkAs14(app object) {
	network, container := objectsAt(app, "networks")[0], objectAt(app, "container")
	mappings, definitions := objectsAt(container, "portMappings"), objectsAt(app, "portDefinitions")
	delete(app, "networks")
	delete(container, "portMappings")

	discovered := []object{}
	if docker := objectAt(container, "docker"); container["type"] == engineDocker {
		docker["network"] = map[any]any{modeHost: "HOST", modeBridge: "BRIDGE", modeContainer: "USER"}[network["mode"]]
		docker["portMappings"] = append([]object{}, mappings...)
	} else {
		for _, mapping := range mappings {
			discovered = append(discovered, object{"number": mapping["containerPort"], "name": mapping["name"], "protocol": mapping["protocol"], "labels": mapping["labels"]})
		}
	}
	if network["mode"] == modeContainer {
		fill(network, "labels", object{})
		app["ipAddress"] = object{"groups": []any{}, "labels": network["labels"], "networkName": network["name"], "discovery": object{"ports": discovered}}
		delete(app, "requirePorts")
		return
	}

	for i, mapping := range mappings {
		definitions = append(definitions, object{"port": mapping["servicePort"], "protocol": "tcp"})
		if i == 0 {
			definitions[0]["name"] = defaultPortName
		}
	}
	ports := []any{}
	for _, definition := range definitions {
		fill(definition, "labels", object{})
		ports = append(ports, definition["port"])
	}
	app["ports"], app["portDefinitions"] = ports, append([]object{}, definitions...)
}
