package marathon

import (
	"slices"
	"strings"
)

func (p sharedShapes) pod() jsonShape {
	return anObject(jsonMembers{
		"id": p.id.needed(), "version": aReported, "labels": p.labels, "user": aText, "environment": p.env, "secrets": p.secrets,
		"containers": aListOf(p.podContainer()).needed(), "networks": p.networks, "executorResources": p.executor.filledIn(),
		"role": aText.from(9), "linuxInfo": p.linux, "legacySharedCgroups": aFlag.or(false).from(10),
		"volumes": aListOf(anObject(jsonMembers{"name": p.name.needed(), "host": aText, "secret": aText.from(5), "persistent": p.persistent.from(6)})),
		"scaling": anObject(jsonMembers{"kind": anEnum("fixed").or("fixed"), "instances": aCount}).filledIn(),
		"scheduling": anObject(jsonMembers{
			"backoff": anObject(jsonMembers{"backoff": anAmount.or(1), "backoffFactor": anAmount.or(1.15), "maxLaunchDelay": anAmount}).filledIn(),
			"upgrade": upgradeShape(), "killSelection": p.killSelection, "unreachableStrategy": p.unreachable,
			"placement": anObject(jsonMembers{
				"acceptedResourceRoles": aSetOf(aText),
				"constraints": aSetOf(anObject(jsonMembers{
					"fieldName": aText.needed(), "operator": anEnum(jsonOperators...).needed(), "value": aText,
				})),
			}).filledIn(),
		}).filledIn(),
	})
}

func (p sharedShapes) podContainer() jsonShape {
	probes := jsonMembers{
		"http": anObject(jsonMembers{"endpoint": aText.needed(), "path": aText, "scheme": p.scheme}),
		"tcp":  anObject(jsonMembers{"endpoint": aText.needed()}),
		"exec": anObject(jsonMembers{"command": p.command.needed()}),
	}
	return anObject(jsonMembers{
		"name": p.name.needed(), "user": aText, "environment": p.env, "labels": p.labels, "artifacts": p.artifacts, "tty": aFlag.or(false).from(5),
		"exec":           anObject(jsonMembers{"command": p.command.needed(), "overrideEntrypoint": aFlag}),
		"resources":      anObject(jsonMembers{"cpus": anAmount.or(1), "mem": anAmount.or(128), "disk": anAmount.or(0), "gpus": aCount.or(0)}).needed(),
		"resourceLimits": p.limits, "linuxInfo": p.linux, "lifecycle": anObject(jsonMembers{"killGracePeriodSeconds": anAmount}),
		"image": anObject(jsonMembers{
			"kind": anEnum("DOCKER", "APPC").needed(), "id": aText.needed(), "forcePull": aFlag.or(false), "pullConfig": p.secretRef.from(5), "labels": p.labels,
		}),
		"endpoints": aListOf(anObject(jsonMembers{
			"name": p.name.needed(), "containerPort": p.port, "hostPort": p.port, "protocol": aListOf(aText), "labels": p.labels, "networkNames": aListOf(aText).from(5),
		})),
		"healthCheck":  timedCheck(healthTimings(), probes),
		"volumeMounts": aListOf(anObject(jsonMembers{"name": aText.needed(), "mountPath": aText.needed(), "readOnly": aFlag.or(false)})),
	})
}

func (d document) isPod() bool { return d["containers"] != nil }

// completePod fills in the defaults that depend on the server or on other members.
func (r *jsonReader) completePod(pod document) {
	scheduling := pod.peek("scheduling")
	scheduling.peek("backoff").fillAbsent("maxLaunchDelay", r.server.defaultMaxLaunchDelay().Seconds())
	completeStorage(pod.children("volumes"), scheduling, "upgrade")
	for _, container := range pod.children("containers") {
		for _, endpoint := range container.children("endpoints") {
			if !pod.hasNetwork(containerMode) {
				endpoint.fillAbsent("hostPort", 0)
			}
		}
	}
}

func (r *jsonReader) checkPod(pod document) {
	containers, volumes := pod.children("containers"), pod.children("volumes")
	r.checkUnique(containers, "containers", "name")
	r.checkUnique(volumes, "volumes", "name")
	r.checkNetworkList(pod)
	r.checkSecretUses(pod, pod.peek("environment"), "environment")
	r.checkStrategies(volumes, pod.peek("scheduling"), "scheduling", "upgrade")

	var endpoints, mounts []document
	for i, container := range containers {
		r.checkPodContainer(pod, container, elementPath("containers", i))
		endpoints, mounts = append(endpoints, container.children("endpoints")...), append(mounts, container.children("volumeMounts")...)
	}
	for _, member := range []string{"name", "containerPort", "hostPort"} {
		r.checkUnique(endpoints, "containers.endpoints", member)
	}
	for i, volume := range volumes {
		r.faultIf(!hasNamed(mounts, volume["name"]), elementPath("volumes", i), "no container mounts it. Add it to volumeMounts, or remove it.")
		r.checkSecretUse(pod, volume, elementPath("volumes", i))
	}
	for _, constraint := range pod.peek("scheduling").peek("placement").children("constraints") {
		r.checkOperator(textIn(constraint["operator"]), constraint["value"], "scheduling.placement.constraints")
	}
}

func (r *jsonReader) checkPodContainer(pod, container document, at string) {
	r.checkSecretUses(pod, container.peek("environment"), at+".environment")
	r.checkSecretUse(pod, container.peek("image").peek("pullConfig"), at+".image.pullConfig")
	r.checkLimits(container.peek("resourceLimits"), container.peek("resources"), at+".resourceLimits")
	endpoints := container.children("endpoints")
	for i, endpoint := range endpoints {
		port := elementPath(at+".endpoints", i) + ".containerPort"
		r.faultIf(pod.hasNetwork(hostMode) && endpoint["containerPort"] != nil, port, "the host network maps no ports. Remove it, or use another network.")
		r.faultIf(pod.hasNetwork(containerMode) && endpoint["containerPort"] == nil, port, "it is required on a container network.")
	}
	for i, mount := range container.children("volumeMounts") {
		r.faultIf(!hasNamed(pod.children("volumes"), mount["name"]), elementPath(at+".volumeMounts", i), "it names none of the pod's volumes.")
	}
	check := container.peek("healthCheck")
	if check == nil {
		return
	}
	probes := slices.DeleteFunc([]string{"http", "tcp", "exec"}, func(kind string) bool { return check[kind] == nil })
	r.faultIf(len(probes) != 1, at+".healthCheck", "it needs exactly one of http, tcp and exec, and has [%s].", strings.Join(probes, ", "))
	r.faultIf(numberIn(check["timeoutSeconds"]) >= numberIn(check["intervalSeconds"]), at+".healthCheck.timeoutSeconds", "it must be less than intervalSeconds.")
	for _, kind := range probes {
		r.faultIf(kind != "exec" && !hasNamed(endpoints, check.peek(kind)["endpoint"]), at+".healthCheck."+kind+".endpoint", "it names none of the container's endpoints.")
	}
}
