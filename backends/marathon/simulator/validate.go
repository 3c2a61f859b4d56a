package simulator

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

var reservedSegments = []string{"restart", "tasks", "versions"}

// validate checks a normalized spec, on its own and against the stored apps.
func (c *cluster) validate(a *appSpec, force bool) error {
	var v violations
	for _, check := range []func(*appSpec){
		v.checkID, v.checkCommand, v.checkEnv, v.checkResourceLimits,
		v.checkContainer, v.checkNetworks, v.checkPorts,
		v.checkHealthChecks, v.checkReadinessChecks,
		v.checkConstraints, v.checkStrategies, v.checkResidency,
	} {
		check(a)
	}
	current := c.current(a.ID)
	v.addIf(current != nil && current.isPod() != (a.pod != nil), "/", "Applications and Pods may not share the same id")
	v.checkRelease(a, c.release)
	if c.release >= 9 {
		v.checkRoles(a, current)
		v.addIf(!force && current != nil && a.isResident() && a.Role != current.Role,
			"/role", "It is not possible to change the role for existing reservations. In order to continue, retry your request with ?force=true")
	}
	if current != nil && (current.isResident() || a.isResident()) {
		v.checkResidentUpdate(&current.appSpec, a)
	}
	for _, other := range c.sortedApps() {
		if other.current.ID != a.ID {
			v.checkBeside(a, &other.current.appSpec)
		}
	}
	v.addIf(c.reaches(a.Dependencies, a.ID, map[string]bool{}), "/", "Dependency graph has cyclic dependencies.")
	if err := v.asRuleError(); err != nil {
		return err
	}
	return cmp.Or(refuseLowerCaseOperators(a), refuseVolumeConstraints(a, c.release))
}

func (v *violations) checkID(a *appSpec) {
	v.addIf(a.ID == rootID, "/id", "Path must contain at least one path element")
	v.addIf(slices.Contains(reservedSegments, path.Base(a.ID)),
		"/id", "must not end with any of the following reserved keywords: "+strings.Join(reservedSegments, ", "))
}

func (v *violations) checkCommand(a *appSpec) {
	hasCmd, hasArgs := a.Cmd != nil, len(a.Args) > 0
	v.addIf(hasCmd && hasArgs || !hasCmd && !hasArgs && a.docker().Image == "",
		"/", "AppDefinition must either contain one of 'cmd' or 'args', and/or a 'container'.")
	v.addIf(hasCmd && len(*a.Cmd) < 2, "/", "must not be an empty string")
}

func (v *violations) checkEnv(a *appSpec) {
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		if reference := a.Env[name].Secret; reference != "" {
			v.checkSecretRef(a, reference, "/env/"+name+"/secret")
		}
	}
}

func (v *violations) checkSecretRef(a *appSpec, name, path string) {
	_, defined := a.Secrets[name]
	v.addIf(!defined, path, "references an undefined secret")
}

func (v *violations) checkResourceLimits(a *appSpec) {
	check := func(name string, limit *resourceLimit, requested float64) {
		v.addIf(limit != nil && !limit.unlimited && limit.amount < requested, "/resourceLimits/"+name,
			fmt.Sprintf("resource limit must be greater than or equal to requested resource (%g)", requested))
	}
	check("cpus", orZero(a.ResourceLimits).CPUs, a.CPUs)
	check("mem", orZero(a.ResourceLimits).Mem, a.Mem)
}

func (v *violations) checkStrategies(a *appSpec) {
	unreachable, upgrade := a.UnreachableStrategy, a.UpgradeStrategy
	v.addIf(unreachable.InactiveAfterSeconds > unreachable.ExpungeAfterSeconds, "/unreachableStrategy/inactiveAfterSeconds",
		fmt.Sprintf("got %d, expected %d or less", unreachable.InactiveAfterSeconds, unreachable.ExpungeAfterSeconds))

	requireZero := func(name string, capacity float64) {
		v.addIf(capacity != 0, "/upgradeStrategy/"+name, fmt.Sprintf("got %g, expected 0.0", capacity))
	}
	singleInstance := a.Labels["MARATHON_SINGLE_INSTANCE_APP"] == "true"
	if singleInstance {
		v.addIf(a.Instances > 1, "/", "Single instance app may only have one instance")
		requireZero("minimumHealthCapacity", upgrade.MinimumHealthCapacity)
	}
	if singleInstance || a.isResident() || a.hasExternalVolume() {
		requireZero("maximumOverCapacity", upgrade.MaximumOverCapacity)
	}
}

func (v *violations) checkRoles(a *appSpec, current *appVersion) {
	allowed := []string{mesosRole}
	if group, _, nested := strings.Cut(strings.TrimPrefix(a.ID, rootID), "/"); nested {
		allowed = append(allowed, group)
	}
	if current != nil {
		allowed = append(allowed, current.Role)
	}
	v.addIf(!slices.Contains(allowed, a.Role),
		"/role", fmt.Sprintf("got %s, expected one of: [%s]", a.Role, strings.Join(asSet(allowed), ", ")))

	accepted := a.AcceptedResourceRoles
	v.addIf(accepted != nil && len(accepted) == 0, "/acceptedResourceRoles", "must not be empty")
	v.addIf(slices.ContainsFunc(accepted, func(role string) bool { return role != "*" && role != a.Role }),
		"/acceptedResourceRoles", "acceptedResourceRoles can only contain * and "+a.Role)
}

func (v *violations) checkResidency(a *appSpec) {
	if !a.isResident() {
		return
	}
	v.addIf(!a.UnreachableStrategy.disabled, "/", "unreachableStrategy must be disabled for resident tasks")
	v.addIf(a.AcceptedResourceRoles != nil && !slices.Equal(a.AcceptedResourceRoles, []string{"*"}),
		"/acceptedResourceRoles", "A resident app must have `acceptedResourceRoles = [\"*\"]`.")
}

// checkResidentUpdate guards what an app has reserved on its agents.
func (v *violations) checkResidentUpdate(from, to *appSpec) {
	const advice = " If you need to make this change, please create a new service."
	isPersistent := func(mount volume) bool { return mount.Persistent != nil }
	v.addIf(!sameJSON(filter(from.volumes(), isPersistent), filter(to.volumes(), isPersistent)),
		"/", "Persistent volumes can not be changed!")
	v.addIf(from.resources() != to.resources(),
		"/", "Services with persistent volumes configured may not change resource requirements."+advice)
	v.addIf(from.RequirePorts != to.RequirePorts || !slices.Equal(from.hostPortSet(), to.hostPortSet()),
		"/", "Services with persistent volumes configured may not change host ports."+advice)
}

// checkBeside checks that two different apps can exist together.
func (v *violations) checkBeside(a, other *appSpec) {
	v.addIf(strings.HasPrefix(other.ID, a.ID+"/") || strings.HasPrefix(a.ID, other.ID+"/"),
		"/", "Groups and Applications may not have the same identifier.")
	for _, mount := range a.volumes() {
		if mount.External != nil && other.claimsVolume(mount.External.Name) {
			v.add("/", fmt.Sprintf("Volume name '%s' in %s conflicts with volume(s) of same name in app(s): %s",
				mount.External.Name, a.ID, other.ID))
		}
	}
}

// reaches reports whether following dependencies from ids leads to target.
func (c *cluster) reaches(ids []string, target string, visited map[string]bool) bool {
	return slices.ContainsFunc(ids, func(id string) bool {
		if id == target {
			return true
		}
		dependency := c.current(id)
		if dependency == nil || visited[id] {
			return false
		}
		visited[id] = true
		return c.reaches(dependency.Dependencies, target, visited)
	})
}
