package marathon

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"terraform-provider-workload/core"
)

// ReadPortable translates decoded JSON without a server: an app, a pod, a group, a list of those, or an answer
// of Marathon's that holds them. An error starts with the place in the JSON, as in "apps[2].cpus".
func ReadPortable(definitions any) ([]core.Portable, error) {
	r := portableReader{abilities: Abilities()}
	if err := r.read(definitions, "", "/", nil); err != nil {
		return nil, err
	}
	for i := range r.all {
		r.resolveDependencies(&r.all[i])
	}
	return r.all, nil
}

type portableReader struct {
	abilities *core.Abilities
	all       []core.Portable
}

// inGroup gives an ID from the root.
func inGroup(group string, id any) string {
	if path.IsAbs(textIn(id)) {
		return path.Clean(textIn(id))
	}
	return path.Join(group, textIn(id))
}

func (r *portableReader) read(value any, at, group string, after []string) error {
	for i, element := range listIn(value) {
		if err := r.read(element, elementPath(at, i), group, after); err != nil {
			return err
		}
	}
	if _, isList := value.([]any); isList || value == nil {
		return nil
	}
	given, isObject := value.(map[string]any)
	switch {
	case !isObject:
		return errors.New(memberPath("", at) + ": it must be an app, a pod or a group.") //nolint:revive,staticcheck // It reads as the other faults do.
	case given["app"] != nil:
		return r.read(given["app"], memberPath(at, "app"), group, after)
	case given["spec"] != nil: // A pod's status, which is what a group lists.
		return r.read(given["spec"], memberPath(at, "spec"), group, after)
	case given["apps"] != nil || given["groups"] != nil || given["pods"] != nil:
		return r.readGroup(given, at, group, after)
	}
	for _, dependency := range listIn(given["dependencies"]) {
		after = append(slices.Clip(after), inGroup(group, dependency))
	}
	if id, isText := given["id"].(string); isText && id != "" {
		given["id"] = inGroup(group, id)
	}
	definition, ignored, err := readDefinition(given, at)
	if err != nil {
		return err
	}
	if definition.isPod() {
		return r.addPod(definition, ignored, at, after)
	}
	return r.addApp(definition, ignored, after)
}

func (r *portableReader) readGroup(given document, at, parent string, after []string) error {
	// As with its apps, a group's relative dependencies start from the group itself.
	group := inGroup(parent, given["id"])
	for _, dependency := range listIn(given["dependencies"]) {
		after = append(slices.Clip(after), inGroup(group, dependency))
	}
	first, members := len(r.all), []string{"apps", "pods", "groups"}
	for _, key := range members {
		if err := r.read(given[key], memberPath(at, key), group, after); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if first < len(r.all) && !isBlank(given[key]) && !slices.Contains(members, key) && !slices.Contains([]string{"id", "dependencies", "version"}, key) {
			r.all[first].Lose(core.FieldNamespace, "The group's %s is left out.", key)
		}
	}
	return nil
}

// readDefinition fails on a value of the wrong shape, and lists what Marathon itself would ignore.
func readDefinition(given document, at string) (definition document, ignored []string, err error) {
	reader := jsonReader{server: latestServer}
	definition = reader.canonical(given)
	for _, fault := range reader.faults {
		place, cause, _ := strings.Cut(fault, ": ")
		if strings.HasPrefix(cause, "it must be") || strings.HasPrefix(cause, "it is required") {
			return nil, nil, errors.New(memberPath(at, fault))
		} else if strings.HasPrefix(cause, "Marathon does not accept") {
			continue // Names are respelt for the target.
		}
		cause, _, _ = strings.Cut(cause, ". ")
		ignored = append(ignored, fmt.Sprintf("%s is left out: %s.", place, cause))
	}
	return definition, ignored, nil
}

func (r *portableReader) addApp(definition document, ignored, after []string) error {
	definition.fillAbsent("instances", 1)
	held := heldApp{server: latestServer}
	if err := json.Unmarshal([]byte(compactJSON(definition)), &held.app); err != nil {
		return err
	}
	held.Dependencies = core.Convert[AppPath](after)
	if markIdleChecks(held.HealthChecks); slices.ContainsFunc(held.HealthChecks, func(check healthCheck) bool { return check.idle }) {
		ignored = append(ignored, "Mesos runs only one COMMAND or MESOS_ health check, so the others are left out. See that the right one is kept.")
	}
	o := observe(held)
	if o.Workload.Security.Privileged && !usesDocker(o.Workload) {
		o.Workload.Security.Privileged = false
		ignored = append(ignored, "privileged is left out: the Mesos containerizer ignored it.")
	}
	// A file's service ports and role are its author's choice.
	inherited := o.Inherited.Settings.(*Settings)
	inherited.ServicePorts, inherited.Role = nil, ""
	keepPortIndexes(held.ports(), o.Workload.Settings.(*Settings).HealthChecks)

	p := r.abilities.ForPorting(o)
	p.Key, p.After, p.Facts = held.ID, after, factsOf(held.ID, held.ports())
	if !slices.IsSortedFunc(held.ports(), sharedFirst) {
		p.Lose(fieldOwnPort, "These ports now count after the shared ones, which changes $PORT0, $PORT1 and so on.")
	}
	for _, place := range unread(map[string]any(definition), reflect.TypeFor[app](), "") {
		ignored = append(ignored, place+" is left out: only workload_marathon_json can set it.")
	}
	for _, at := range modelledChecks(held.app).positions {
		if check := held.HealthChecks[at]; check.IgnoreHTTP1xx || check.DelaySeconds != 0 && check.DelaySeconds != defaultCheckDelay {
			p.Lose(core.FieldHealth, "A check's ignoreHttp1xx and delaySeconds are left out.")
		}
	}
	for _, loss := range ignored {
		p.Lose("", "%s", loss)
	}
	r.all = append(r.all, p)
	return nil
}

func sharedFirst(a, b portMapping) int {
	rank := map[bool]int{false: 1}
	return rank[a.isShared()] - rank[b.isShared()]
}

// keepPortIndexes makes each check follow its port to the place that the model gives it.
func keepPortIndexes(ports []portMapping, checks []HealthCheck) {
	order := make([]int, len(ports))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return sharedFirst(ports[a], ports[b]) })
	for i, check := range checks {
		if at := slices.Index(order, check.PortIndex); at >= 0 && check.Port == 0 {
			checks[i].PortIndex = at
		}
	}
}

// unread lists the members of a definition that the type t, and so the translation, has no field for.
func unread(value any, t reflect.Type, at string) (places []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	for i, element := range listIn(value) {
		places = append(places, unread(element, t, elementPath(at, i))...)
	}
	object, _ := value.(map[string]any)
	if t.Kind() != reflect.Struct {
		return places
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if field, known := t.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, key) }); known {
			places = append(places, unread(object[key], field.Type, memberPath(at, key))...)
		} else if !isBlank(object[key]) {
			places = append(places, memberPath(at, key))
		}
	}
	return places
}

// resolveDependencies turns the IDs of apps and groups into the keys of the apps that they stand for.
func (r *portableReader) resolveDependencies(p *core.Portable) {
	ids := p.After
	p.After = nil
	for _, id := range ids {
		before := len(p.After)
		for i := range r.all {
			if key := r.all[i].Key; strings.HasPrefix(key, id) && core.Path(id).Contains(core.Path(key)) && key != p.Key {
				p.After = append(p.After, key)
			}
		}
		if len(p.After) == before {
			p.Lose("", "It depends on %s, which is not in this file, so nothing waits for that.", id)
		}
	}
}
