package marathon

import (
	"maps"
	"math"
	"sync"
)

// jsonShapes are the shapes of whole definitions, from Marathon's RAML types.
// A default that depends on the server or on another member is filled in by code.
type jsonShapes struct{ app, pod jsonShape }

var nativeShapes = sync.OnceValue(func() jsonShapes {
	parts := newSharedShapes()
	return jsonShapes{parts.app(), parts.pod()}
})

// sharedShapes are the parts that apps and pods have in common.
type sharedShapes struct {
	id, name, port, labels, env, secrets, secretRef, networks, artifacts, persistent jsonShape
	unreachable, killSelection, executor, limits, linux, command, scheme             jsonShape
}

func newSharedShapes() sharedShapes {
	labels, secretRef, limit := aMapOf(aText), anObject(jsonMembers{"secret": aText.needed()}), anAmount.orText("unlimited")
	return sharedShapes{
		id: aTextLike(`/?((\.\.?|` + segment + `)?(/|$))+`), name: aTextLike(label), port: aCount.within(0, math.MaxUint16),
		labels: labels, secretRef: secretRef, env: aMapOf(secretRef.orText()),
		secrets:  aMapOf(anObject(jsonMembers{"source": aText.needed()})),
		networks: aListOf(anObject(jsonMembers{"name": aText, "mode": anEnum(containerMode, bridgeMode, hostMode).or(containerMode), "labels": labels})),
		artifacts: aListOf(anObject(jsonMembers{
			"uri": aText.needed(), "extract": aFlag.or(true), "executable": aFlag.or(false), "cache": aFlag.or(false), "destPath": aText,
		})),
		persistent: anObject(jsonMembers{
			"type": anEnum("root", "path", "mount"), "size": aCount.within(1, math.MaxInt32).needed(), "maxSize": aCount,
			"profileName": aText.from(6), "constraints": aSetOf(aListOf(aText)),
		}),
		unreachable:   anObject(jsonMembers{"inactiveAfterSeconds": aCount.or(0), "expungeAfterSeconds": aCount.or(0)}).orText("disabled"),
		killSelection: anEnum("YOUNGEST_FIRST", "OLDEST_FIRST").or("YOUNGEST_FIRST"),
		executor:      anObject(jsonMembers{"cpus": anAmount.or(0.1), "mem": anAmount.or(32), "disk": anAmount.or(10)}),
		limits:        anObject(jsonMembers{"cpus": limit, "mem": limit}).from(10),
		linux: anObject(jsonMembers{
			"seccomp": anObject(jsonMembers{"profileName": aText, "unconfined": aFlag.or(false)}),
			"ipcInfo": anObject(jsonMembers{"mode": anEnum("PRIVATE", "SHARE_PARENT").or("PRIVATE"), "shmSize": aCount}).from(9),
		}).from(8),
		command: anObject(jsonMembers{"shell": aText, "argv": aListOf(aText)}),
		scheme:  anEnum("HTTP", "HTTPS").or("HTTP"),
	}
}

// timedCheck is a check with the timings that all kinds have.
func timedCheck(members ...jsonMembers) jsonShape {
	all := jsonMembers{"intervalSeconds": aCount.or(60), "timeoutSeconds": aCount.or(20), "delaySeconds": aCount.or(defaultCheckDelay)}
	for _, more := range members {
		maps.Copy(all, more)
	}
	return anObject(all)
}

const defaultCheckDelay = 15

func healthTimings() jsonMembers {
	return jsonMembers{"gracePeriodSeconds": aCount.or(300), "maxConsecutiveFailures": aCount.or(3)}
}

func upgradeShape() jsonShape {
	return anObject(jsonMembers{"minimumHealthCapacity": anAmount.within(0, 1).or(1), "maximumOverCapacity": anAmount.within(0, 1).or(1)})
}

func portProtocolShape() jsonShape { return anEnum("tcp", "udp", "udp,tcp").or("tcp") }

func (p sharedShapes) app() jsonShape {
	return anObject(jsonMembers{
		"id": p.id.needed(), "cmd": aText, "args": aListOf(aText), "user": aText, "env": p.env, "secrets": p.secrets, "labels": p.labels,
		"instances": aCount, "cpus": anAmount.within(0.001, math.Inf(1)).or(1), "mem": anAmount.or(128), "disk": anAmount.or(0), "gpus": aCount.or(0),
		"resourceLimits": p.limits, "executor": aText.or(""), "executorResources": p.executor, "tty": aFlag.or(false).from(5),
		"role": aText.from(9), "acceptedResourceRoles": aSetOf(aText).evenEmpty(), "constraints": aSetOf(aListOf(aText)), "dependencies": aSetOf(p.id),
		"backoffSeconds": aCount.or(1), "backoffFactor": anAmount.within(1, math.Inf(1)).or(1.15), "maxLaunchDelaySeconds": aCount,
		"upgradeStrategy": upgradeShape(), "unreachableStrategy": p.unreachable, "killSelection": p.killSelection, "taskKillGracePeriodSeconds": aCount,
		"container": p.appContainer(), "fetch": p.artifacts, "networks": p.networks, "requirePorts": aFlag.or(false),
		"portDefinitions": aListOf(anObject(jsonMembers{"port": p.port.or(0), "name": p.name, "protocol": portProtocolShape(), "labels": p.labels})).evenEmpty(),
		"healthChecks": aSetOf(timedCheck(healthTimings(), jsonMembers{
			"protocol": anEnum("HTTP", "HTTPS", "TCP", "COMMAND", "MESOS_HTTP", "MESOS_HTTPS", "MESOS_TCP").or("HTTP"),
			"path":     aText, "port": p.port, "portIndex": aCount, "command": anObject(jsonMembers{"value": aText.needed()}),
			"ignoreHttp1xx": aFlag.or(false), "ipProtocol": anEnum("IPv4", "IPv6").or("IPv4").from(6),
		})),
		"readinessChecks": aListOf(anObject(jsonMembers{
			"name": aText.or("readinessCheck"), "protocol": p.scheme, "path": aText.or("/"), "portName": aText.or("http-api"),
			"intervalSeconds": aCount.or(30), "timeoutSeconds": aCount.or(10), "preserveLastResponse": aFlag.or(false),
			"httpStatusCodesForReady": aSetOf(aCount.within(100, 999)).or([]any{200}),
		})),
		"check": timedCheck(jsonMembers{
			"http": anObject(jsonMembers{"portIndex": aCount, "port": p.port, "path": aText, "scheme": p.scheme}),
			"tcp":  anObject(jsonMembers{"portIndex": aCount, "port": p.port}),
			"exec": anObject(jsonMembers{"command": p.command.needed()}),
		}).from(8),

		// The spellings of 1.4.
		"ports": aListOf(p.port).evenEmpty(), "uris": aListOf(aText), "storeUrls": aListOf(aText),
		"residency": anObject(jsonMembers{
			"relaunchEscalationTimeoutSeconds": aCount.or(3600), "taskLostBehavior": anEnum("WAIT_FOREVER", "RELAUNCH_AFTER_TIMEOUT").or("WAIT_FOREVER"),
		}),
		"ipAddress": anObject(jsonMembers{
			"networkName": aText, "labels": p.labels, "groups": aListOf(aText),
			"discovery": anObject(jsonMembers{
				"ports": aListOf(anObject(jsonMembers{"number": p.port.or(0), "name": p.name.needed(), "protocol": portProtocolShape(), "labels": p.labels})),
			}),
		}),

		// These let an answer of Marathon's be used as it is.
		"version": aReported, "versionInfo": aReported, "deployments": aReported, "lastTaskFailure": aReported,
		"tasks": aReported, "tasksStaged": aReported, "tasksRunning": aReported, "tasksHealthy": aReported, "tasksUnhealthy": aReported,
		"taskStats": aReported, "tasksStats": aReported, "readinessCheckResults": aReported,
	})
}

func (p sharedShapes) appContainer() jsonShape {
	mappings := aListOf(anObject(jsonMembers{
		"containerPort": p.port.or(0), "hostPort": p.port, "servicePort": p.port.or(0), "name": p.name,
		"protocol": portProtocolShape(), "labels": p.labels, "networkNames": aListOf(aText).from(5),
	})).evenEmpty()
	return anObject(jsonMembers{
		"type": anEnum("DOCKER", "MESOS").or("DOCKER"), "portMappings": mappings, "linuxInfo": p.linux,
		"docker": anObject(jsonMembers{
			"image": aText.needed(), "forcePullImage": aFlag.or(false), "privileged": aFlag.or(false), "pullConfig": p.secretRef.from(5),
			"parameters": aListOf(anObject(jsonMembers{"key": aText.needed(), "value": aText.needed()})),
			"credential": anObject(jsonMembers{"principal": aText.needed(), "secret": aText}),
			"network":    anEnum("HOST", "BRIDGE", "USER", "NONE"), "portMappings": mappings,
		}),
		"volumes": aListOf(anObject(jsonMembers{
			"containerPath": aText.needed(), "hostPath": aText, "mode": anEnum("RO", "RW"), "secret": aText.from(5), "persistent": p.persistent,
			"external": anObject(jsonMembers{
				"name": aText.needed(), "provider": aText.needed(), "size": aCount, "options": p.labels, "shared": aFlag.or(false).from(8),
			}),
		})),
	})
}
