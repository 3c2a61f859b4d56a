package marathon

import (
	"errors"
	"maps"

	"terraform-provider-workload/core"
)

// Marathon 1.4 keeps networks and ports in other places, and ignores the later ones without a word.
// Apps are converted as they arrive and leave, so that the rest of the package knows one layout.

const (
	hostMode      = "host"
	bridgeMode    = "container/bridge"
	containerMode = "container"
)

var dockerNetworks = map[string]string{hostMode: "HOST", bridgeMode: "BRIDGE", containerMode: "USER"}

// fromLayout14 rewrites an app as 1.4 returns it. It names the settings that the later layout has no place for.
func fromLayout14(definition document) (lost []string) {
	container, address := definition.peek("container"), definition.peek("ipAddress")
	docker := container.peek("docker")
	kind, _ := docker["network"].(string)
	network := document{"mode": core.KeyOf(dockerNetworks, kind, hostMode)}
	mappings := docker.children("portMappings")
	if address != nil && kind != "BRIDGE" {
		network = document{"mode": containerMode, "name": address["networkName"], "labels": address["labels"]}
		for _, port := range address.peek("discovery").children("ports") {
			mappings = append(mappings, document{"containerPort": port["number"], "name": port["name"], "protocol": port["protocol"], "labels": port["labels"]})
		}
	}
	if groups, _ := address["groups"].([]any); len(groups) > 0 {
		lost = append(lost, "ipAddress.groups")
	}
	if name, _ := network["name"].(string); name == "" && network["mode"] == containerMode {
		lost = append(lost, "an IP address for each task, on a network with no name")
	}
	if kind == "NONE" {
		lost = append(lost, "the Docker network NONE")
	}

	definition.setChildren("networks", []document{network})
	if network["mode"] != hostMode {
		if container == nil {
			definition["container"] = map[string]any{"type": "MESOS"}
		}
		definition.child("container").setChildren("portMappings", mappings)
		delete(definition, "portDefinitions") // They only mirror the mappings.
	}
	delete(docker, "network")
	delete(docker, "portMappings")
	maps.DeleteFunc(definition, func(key string, value any) bool {
		return value == nil || key == "ipAddress" || key == "ports" || key == "uris"
	})
	return lost
}

// toLayout14 is the inverse of fromLayout14. It leaves an app that has no networks as it is.
func toLayout14(definition document) error {
	networks, container := definition.children("networks"), definition.peek("container")
	if len(networks) == 0 {
		return nil
	}
	mode, _ := networks[0]["mode"].(string)
	mappings, usesDocker := container.children("portMappings"), container != nil && container["type"] != "MESOS"
	if len(networks) > 1 || mode == bridgeMode && !usesDocker {
		return core.Concerning(core.FieldNetwork, errors.New(`on Marathon 1.4 an app has one network, and only Docker has a bridge. Use one network block, such as name = "host"`))
	}
	delete(definition, "networks")
	delete(container, "portMappings")
	if mode == containerMode {
		definition["ipAddress"] = map[string]any{"networkName": networks[0]["name"], "labels": networks[0]["labels"]}
		delete(definition, "requirePorts")
	}
	if usesDocker {
		container.child("docker")["network"] = dockerNetworks[mode]
		container.child("docker").setChildren("portMappings", mappings)
		return nil
	}
	var discovered []document
	for _, mapping := range mappings {
		if mapping["hostPort"] != nil || mapping["name"] == nil {
			return core.Concerning(core.FieldPort, errors.New("on Marathon 1.4 only Docker maps ports. Use a marathon.port block with a name and publish = false"))
		}
		discovered = append(discovered, document{"number": mapping["containerPort"], "name": mapping["name"], "protocol": mapping["protocol"], "labels": mapping["labels"]})
	}
	if mode == containerMode {
		definition.child("ipAddress").child("discovery").setChildren("ports", discovered)
	}
	return nil
}
