package simulator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// release is the minor number of a Marathon version: 4 for 1.4.
type release int

const latestRelease release = 10

// lastPatches has the versions that can be simulated.
var lastPatches = map[string]string{"1.4": "1.4.13", "1.5": "1.5.15", "1.10": "1.10.26"}

// Versions lists the values of [Options.Version], oldest first.
func Versions() []string { return []string{"1.4", "1.5", "1.10"} }

func releaseOf(version string) release {
	version = cmp.Or(version, "1.10")
	var r release
	if _, err := fmt.Sscanf(lastPatches[version], "1.%d", &r); err != nil {
		panic(fmt.Sprintf("simulator: the version %q is not one of %q", version, Versions()))
	}
	return r
}

func (r release) version() string { return lastPatches[fmt.Sprintf("1.%d", r)] }

// The model is that of 1.10. An older release is simulated by rewriting apps on their way in and out.

// object is decoded JSON.
type object = map[string]any

func objectAt(parent object, keys ...string) object {
	for _, key := range keys {
		parent, _ = parent[key].(object)
	}
	return parent
}

func objectsAt(parent object, key string) (objects []object) {
	list, _ := parent[key].([]any)
	for _, item := range list {
		if member, ok := item.(object); ok {
			objects = append(objects, member)
		}
	}
	return objects
}

func fill(parent object, key string, fallback any) {
	if parent != nil && parent[key] == nil {
		parent[key] = fallback
	}
}

// dropNewerKeys removes what came after 1.5, which such a server neither reads nor returns.
func dropNewerKeys(app object) {
	for _, key := range []string{"role", "check", "resourceLimits", "executorResources"} {
		delete(app, key)
	}
	delete(objectAt(app, "container"), "linuxInfo")
	for _, check := range objectsAt(app, "healthChecks") {
		delete(check, "ipProtocol")
	}
	for _, mount := range objectsAt(objectAt(app, "container"), "volumes") {
		delete(objectAt(mount, "external"), "shared")
		delete(objectAt(mount, "persistent"), "profileName")
	}
}

// appDocument reads the app in a request as this release would. A whole app gets the release's own defaults.
func (c *cluster) appDocument(r request, whole bool) (document, error) {
	doc, err := r.document()
	if err != nil || c.release == latestRelease {
		return doc, err
	}
	var app object
	if err := json.Unmarshal(encode(doc), &app); err != nil {
		return nil, malformedJSON(err)
	}
	dropNewerKeys(app)
	if whole {
		fill(app, "maxLaunchDelaySeconds", 3600)
	}
	if c.release == 4 {
		if err := readAs14(app); err != nil {
			return nil, err
		}
	}
	return parseDocument(encode(app))
}

func (v *violations) checkRelease(a *appSpec, r release) {
	for i, constraint := range a.Constraints {
		v.addIf(r < 6 && slices.Index(constraint, "IS") == 1, element("/constraints", i),
			"operator must be one of the following UNIQUE, CLUSTER, GROUP_BY, LIKE, MAX_PER or UNLIKE")
	}
}

// answer rewrites an answer of 1.10 as this release would give it.
func (r release) answer(reply response, err error) (response, error) {
	if r == latestRelease {
		return reply, err
	}
	if refusal, ok := errors.AsType[*apiError](err); ok && r == 4 && refusal.Message == "Invalid JSON" {
		refusal.status = http.StatusBadRequest
	}
	if err != nil || reply.body == nil {
		return reply, err
	}
	var tree any
	err = json.Unmarshal(encode(reply.body), &tree)
	r.rewriteApps(tree)
	reply.body = tree
	return reply, err
}

func (r release) rewriteApps(tree any) {
	switch node := tree.(type) {
	case []any:
		for _, child := range node {
			r.rewriteApps(child)
		}
	case object:
		if node["id"] == nil || node["backoffSeconds"] == nil {
			for _, child := range node {
				r.rewriteApps(child)
			}
			return
		}
		dropNewerKeys(node)
		for _, task := range objectsAt(node, "tasks") {
			delete(task, "role")
		}
		if r == 4 {
			showAs14(node)
		}
	}
}
