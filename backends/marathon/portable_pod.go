package marathon

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// addPod reads each of a pod's containers as an app.
func (r *portableReader) addPod(pod document, ignored []string, at string, after []string) error {
	containers := pod.children("containers")
	for i, container := range containers {
		app, lost := appOf(pod, container)
		if len(containers) > 1 {
			app["id"] = path.Join(textIn(pod["id"]), textIn(container["name"]))
			lost = append(lost, fmt.Sprintf("It was one of the %d containers of the pod %s, and no longer shares their node, network or volumes.", len(containers), pod["id"]))
		}
		definition, more, err := readDefinition(app, elementPath(memberPath(at, "containers"), i))
		if err == nil {
			err = r.addApp(definition, slices.Concat(ignored, lost, more), after)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take removes a member, so that what remains of a document is what was not carried over.
func (d document) take(key string) any {
	defer delete(d, key)
	return d[key]
}

func (d document) takeObject(key string) document {
	object, _ := d.take(key).(map[string]any)
	return maps.Clone(object)
}

func overlaid(under, over document) map[string]any {
	both := map[string]any{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}

func appOf(pod, container document) (app document, lost []string) {
	pod, container = maps.Clone(pod), maps.Clone(container)
	scheduling, image, exec := pod.takeObject("scheduling"), container.takeObject("image"), container.takeObject("exec")
	backoff, placement, command := scheduling.takeObject("backoff"), scheduling.takeObject("placement"), exec.takeObject("command")
	app = overlaid(container.takeObject("resources"), document{
		"id": pod.take("id"), "cmd": command["shell"], "args": command["argv"], "user": cmp.Or(container.take("user"), pod.take("user")),
		"env":     overlaid(pod.takeObject("environment"), container.takeObject("environment")),
		"labels":  overlaid(pod.takeObject("labels"), container.takeObject("labels")),
		"secrets": pod.take("secrets"), "role": pod.take("role"), "networks": pod.take("networks"), "fetch": container.take("artifacts"),
		"instances": pod.takeObject("scaling")["instances"], "taskKillGracePeriodSeconds": container.takeObject("lifecycle")["killGracePeriodSeconds"],
		"backoffSeconds": backoff["backoff"], "backoffFactor": backoff["backoffFactor"], "maxLaunchDelaySeconds": backoff["maxLaunchDelay"],
		"upgradeStrategy": scheduling["upgrade"], "killSelection": scheduling["killSelection"], "unreachableStrategy": scheduling["unreachableStrategy"],
		"acceptedResourceRoles": placement["acceptedResourceRoles"], "container": map[string]any{"type": "MESOS"},
	})
	for _, c := range placement.children("constraints") {
		app["constraints"] = append(listIn(app["constraints"]), []any{c["fieldName"], c["operator"], textIn(c["value"])})
	}
	if image.take("kind") == "DOCKER" {
		app.child("container")["docker"] = map[string]any{"image": image.take("id"), "forcePullImage": image.take("forcePull"), "pullConfig": image.take("pullConfig")}
	}
	addPodPorts(app, container.children("endpoints"), container.takeObject("healthCheck"))
	lost = addPodVolumes(app, pod.children("volumes"), container.children("volumeMounts"))

	taken := []string{"containers", "volumes", "executorResources", "name", "endpoints", "volumeMounts"}
	for _, rest := range []document{pod, container, image, exec} {
		for _, key := range slices.Sorted(maps.Keys(rest)) {
			if !isBlank(rest[key]) && !slices.Contains(taken, key) {
				lost = append(lost, "The pod's "+key+" is left out.")
			}
		}
	}
	return app, lost
}

func addPodPorts(app document, endpoints []document, check document) {
	onHost := app["networks"] == nil || app.hasNetwork(hostMode)
	var ports []document
	for _, endpoint := range endpoints {
		port := maps.Clone(endpoint)
		// A pod also lists what runs over them, such as "http".
		listed := listIn(port.take("protocol"))
		protocols := slices.DeleteFunc([]string{"udp", "tcp"}, func(protocol string) bool { return !slices.Contains(listed, any(protocol)) })
		if port.set("protocol", strings.Join(protocols, ",")); onHost {
			app["requirePorts"] = app["requirePorts"] == true || numberIn(port["hostPort"]) != 0
			port["port"] = port.take("hostPort")
		}
		ports = append(ports, port)
	}
	if onHost {
		app.setChildren("portDefinitions", ports)
	} else {
		app.child("container").setChildren("portMappings", ports)
	}
	if check == nil {
		return
	}
	http, tcp, command := check.takeObject("http"), check.takeObject("tcp"), check.takeObject("exec").peek("command")
	if command != nil {
		line := cmp.Or(textIn(command["shell"]), shellquote.Join(each(listIn(command["argv"]), textIn)...))
		check["protocol"], check["command"] = "COMMAND", map[string]any{"value": line}
	} else {
		check["protocol"], check["path"] = mesosPrefix+cmp.Or(textIn(http["scheme"]), "TCP"), http["path"]
		check["portIndex"] = max(0, slices.IndexFunc(endpoints, func(e document) bool { return e["name"] == cmp.Or(http["endpoint"], tcp["endpoint"]) }))
	}
	app.setChildren("healthChecks", []document{check})
}

func addPodVolumes(app document, volumes, mounts []document) (lost []string) {
	var converted []document
	for _, mount := range mounts {
		var source document
		if at := slices.IndexFunc(volumes, func(v document) bool { return v["name"] == mount["name"] }); at >= 0 {
			source = volumes[at]
		}
		mode := volumeMode(mount["readOnly"] == true)
		switch {
		case source["persistent"] != nil:
			converted = append(converted, document{"containerPath": source["name"], "mode": "RW", "persistent": source["persistent"]},
				document{"containerPath": mount["mountPath"], "hostPath": source["name"], "mode": mode})
		case source["host"] != nil || source["secret"] != nil:
			converted = append(converted, document{"containerPath": mount["mountPath"], "hostPath": source["host"], "secret": source["secret"], "mode": mode})
		default:
			lost = append(lost, fmt.Sprintf("The pod's ephemeral volume %s is left out.", mount["name"]))
		}
	}
	app.child("container").setChildren("volumes", converted)
	return lost
}
