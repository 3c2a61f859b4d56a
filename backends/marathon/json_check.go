package marathon

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file has the rules between members, for definitions in canonical form.

var jsonOperators = []string{"UNIQUE", "CLUSTER", "GROUP_BY", "LIKE", "UNLIKE", "MAX_PER", "IS"}

func (r *jsonReader) checkDefinition(definition document) {
	r.faultIf(definition["id"] == "/", "id", "it needs a name, as in /shop/web.")
	if definition.isPod() {
		r.checkPod(definition)
		return
	}
	r.checkApp(definition)
	r.checkAppContainer(definition)
	r.checkAppChecks(definition)
}

func (r *jsonReader) checkApp(app document) {
	name, cmd := path.Base(textIn(app["id"])), app["cmd"]
	r.faultIf(slices.Contains(reservedNames, name), "id", "Marathon keeps %q for its own URLs. Choose another name.", name)
	r.faultIf(cmd != nil && app["args"] != nil, "cmd", "it cannot be combined with args. Keep one of them.")
	r.faultIf(cmd != nil && len(textIn(cmd)) < 2, "cmd", "Marathon needs at least two characters.")
	r.faultIf(cmd == nil && app["args"] == nil && app.peek("container")["docker"] == nil, "cmd", "an app needs cmd, args or container.docker.image.")
	r.faultIf(app["storeUrls"] != nil, "storeUrls", "Marathon 1.5 and later would ignore it. Use fetch.")
	r.faultIf(app["executorResources"] != nil, "executorResources", "Marathon loses it whenever an app's definition is replaced. Remove it.")
	r.faultIf(app["acceptedResourceRoles"] != nil && len(listIn(app["acceptedResourceRoles"])) == 0, "acceptedResourceRoles", "it may not be empty. Name a role, or remove it.")
	r.checkNetworkList(app)
	r.checkSecretUses(app, app.peek("env"), "env")
	r.checkLimits(app.peek("resourceLimits"), app, "resourceLimits")
	r.checkStrategies(app.peek("container").children("volumes"), app, "", "upgradeStrategy")
	r.checkUnique(app.children("portDefinitions"), "portDefinitions", "name")
	r.checkUnique(app.children("portDefinitions"), "portDefinitions", "port")
	r.checkUnique(app.peek("container").children("portMappings"), "container.portMappings", "name")
	for _, constraint := range listIn(app["constraints"]) {
		parts := listIn(constraint)
		r.faultIf(len(parts) < 2 || len(parts) > 3, "constraints", "each one is a field, an operator and perhaps a value.")
		parts = append(slices.Clone(parts), nil, nil, nil)
		r.checkOperator(textIn(parts[1]), parts[2], "constraints")
	}
	if app.peek("labels")["MARATHON_SINGLE_INSTANCE_APP"] == "true" {
		upgrade := app.peek("upgradeStrategy")
		r.faultIf(numberIn(app["instances"]) > 1 || numberIn(upgrade["minimumHealthCapacity"])+numberIn(upgrade["maximumOverCapacity"]) > 0,
			"labels.MARATHON_SINGLE_INSTANCE_APP", "it allows one instance at most, and needs both capacities of upgradeStrategy to be 0.")
	}
}

var wholeNumberText = regexp.MustCompile(`^\d+$`)

func (r *jsonReader) checkOperator(operator string, value any, at string) {
	r.faultIf(!slices.Contains(jsonOperators, operator), at, "the operator %q must be one of %q.", operator, jsonOperators)
	r.faultIf(operator == "IS" && !r.server.atLeast(6), at, "IS needs Marathon 1.6 or later. Use LIKE.")
	r.faultIf(operator == "UNIQUE" && textIn(value) != "", at, "UNIQUE takes no value.")
	r.faultIf(value == nil && slices.Contains([]string{"LIKE", "UNLIKE", "IS"}, operator), at, "%s needs a value.", operator)
	r.faultIf((operator == "MAX_PER" || operator == "GROUP_BY" && value != nil) && !wholeNumberText.MatchString(textIn(value)), at, "%s takes a whole number, as a string.", operator)
}

func (r *jsonReader) checkAppContainer(app document) {
	container := app.peek("container")
	docker := container.peek("docker")
	if container["type"] == "DOCKER" {
		const useMesos = `it needs a container of "type": "MESOS".`
		r.faultIf(textIn(docker["image"]) == "", "container.docker.image", `it is required, unless the container has "type": "MESOS".`)
		r.faultIf(docker["pullConfig"] != nil, "container.docker.pullConfig", useMesos)
		r.faultIf(numberIn(app["gpus"]) > 0, "gpus", useMesos)
		r.faultIf(app["check"] != nil, "check", useMesos)
		r.faultIf(container["linuxInfo"] != nil, "container.linuxInfo", useMesos)
		r.faultIf(len(app.children("networks")) > 1, "networks", "a DOCKER container can have only one.")
	} else {
		r.faultIf(docker["parameters"] != nil, "container.docker.parameters", `they need a container of "type": "DOCKER".`)
		r.faultIf(docker["privileged"] == true, "container.docker.privileged", `it needs a container of "type": "DOCKER".`)
		for i, mapping := range container.children("portMappings") {
			r.faultIf(len(app.children("networks")) > 1 && mapping["hostPort"] != nil && len(listIn(mapping["networkNames"])) != 1,
				elementPath("container.portMappings", i)+".networkNames", "with a hostPort and several networks, it must name exactly one of them.")
		}
	}
	r.checkSecretUse(app, docker.peek("pullConfig"), "container.docker.pullConfig")
	for i, volume := range container.children("volumes") {
		at := elementPath("container.volumes", i)
		kinds := slices.DeleteFunc([]string{"hostPath", "persistent", "external", "secret"}, func(kind string) bool { return volume[kind] == nil })
		r.faultIf(len(kinds) != 1, at, "it needs exactly one of hostPath, persistent, external and secret.")
		r.faultIf(volume["secret"] == nil && volume["mode"] == nil, at+".mode", "it is required: RO or RW.")
		r.faultIf(volume["persistent"] != nil && (volume["mode"] == "RO" || strings.Contains(textIn(volume["containerPath"]), "/")),
			at, `a persistent volume needs the mode RW, and a containerPath without "/". Mount that path again with a hostPath volume.`)
		r.faultIf(volume.peek("external")["provider"] == "dvdi" && numberIn(app["instances"]) > 1, "instances", "an app with a dvdi volume can have one at most.")
		r.checkSecretUse(app, volume, at)
	}
}

func (r *jsonReader) checkAppChecks(app document) {
	ports, _ := app.servicePorts()
	byMesos := 0
	for _, check := range app.children("healthChecks") {
		r.faultIf(check["protocol"] == "COMMAND" && check["command"] == nil, "healthChecks.command", "it is required for a COMMAND check.")
		r.faultIf(check["portIndex"] != nil && int(numberIn(check["portIndex"])) >= len(ports), "healthChecks.portIndex",
			"there is no port %v, as the app has %d. Add a port, or give the check a port number.", check["portIndex"], len(ports))
		if runsInMesos(textIn(check["protocol"])) {
			byMesos++
		}
	}
	r.faultIf(byMesos > 1, "healthChecks", "Mesos runs only one COMMAND or MESOS_ check. Use HTTP, HTTPS or TCP for the others, or join the commands.")
	for i, check := range app.children("readinessChecks") {
		r.faultIf(i > 0, "readinessChecks", "an app can have only one.")
		r.faultIf(!hasNamed(ports, check["portName"]), "readinessChecks.portName", "no port is named %q.", check["portName"])
		r.faultIf(numberIn(check["timeoutSeconds"]) >= numberIn(check["intervalSeconds"]), "readinessChecks.timeoutSeconds", "it must be less than intervalSeconds.")
	}
}

func (r *jsonReader) checkNetworkList(definition document) {
	networks := definition.children("networks")
	r.checkUnique(networks, "networks", "name")
	for i, network := range networks {
		at := elementPath("networks", i)
		r.faultIf(network["mode"] != containerMode && len(networks) > 1, at, "only container networks can be combined with others.")
		r.faultIf(network["mode"] != containerMode && network["name"] != nil, at+".name", "only a container network has a name.")
		r.faultIf(network["mode"] == hostMode && network["labels"] != nil, at+".labels", "the host network takes none.")
	}
}

func (r *jsonReader) checkStrategies(volumes []document, scheduling document, at, upgradeKey string) {
	unreachable, resident := scheduling.peek("unreachableStrategy"), hasVolumeOf(volumes, "persistent")
	r.faultIf(numberIn(unreachable["inactiveAfterSeconds"]) > numberIn(unreachable["expungeAfterSeconds"]),
		memberPath(at, "unreachableStrategy"), "inactiveAfterSeconds may not exceed expungeAfterSeconds.")
	r.faultIf(resident && unreachable != nil, memberPath(at, "unreachableStrategy"), `it must be "disabled" with a persistent volume.`)
	r.faultIf((resident || hasVolumeOf(volumes, "external")) && numberIn(scheduling.peek(upgradeKey)["maximumOverCapacity"]) > 0,
		memberPath(at, upgradeKey+".maximumOverCapacity"), "it must be 0 with a persistent or external volume.")
}

func (r *jsonReader) checkLimits(limits, requests document, at string) {
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		r.faultIf(limits[name] != "unlimited" && numberIn(limits[name]) < numberIn(requests[name]), at+"."+name, "it is less than the %v that is requested.", requests[name])
	}
}

func (r *jsonReader) checkSecretUses(definition, env document, at string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		r.checkSecretUse(definition, env.peek(name), at+"."+name)
	}
}

func (r *jsonReader) checkSecretUse(definition, user document, at string) {
	name, uses := user["secret"].(string)
	r.faultIf(uses && definition.peek("secrets")[name] == nil, at+".secret", "it is not a key of secrets. Declare it there.")
}

// checkUnique lets an absent member and a port of 0 repeat.
func (r *jsonReader) checkUnique(list []document, at, member string) {
	for i, element := range list {
		value := element[member]
		repeats := slices.ContainsFunc(list[:i], func(other document) bool { return other[member] == value })
		r.faultIf(repeats && value != nil && !sameValue(value, 0), at, "two have the %s %v.", member, value)
	}
}

func hasNamed(list []document, name any) bool {
	return slices.ContainsFunc(list, func(element document) bool { return element["name"] == name })
}
