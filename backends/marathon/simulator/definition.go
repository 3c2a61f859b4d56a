package simulator

import (
	"bytes"
	"cmp"
	"path"
	"slices"
)

// This file turns a request into the spec to store, in Marathon's order:
// decode, translate the spellings of 1.4, normalize, validate.

const rootID = "/"

func absoluteID(id string) string { return path.Clean(rootID + id) }

// readCreation reads the body of a POST.
func readCreation(doc document) (appSpec, error) {
	spec, err := decodeWholeApp(doc)
	if err != nil {
		return appSpec{}, err
	}
	// An app that relies on the default port gets no portIndex here. Any later
	// PUT adds one, and so restarts the app.
	sentDefinitions := doc.has("portDefinitions") && len(spec.PortDefinitions) > 0
	spec.normalizeNetworking()
	if sentDefinitions || len(spec.portMappings()) > 0 {
		spec.fillHealthPortIndexes()
	}
	err = spec.normalize()
	return spec, err
}

// readReplacement reads the body of a PUT that replaces the whole definition.
func readReplacement(doc document) (appSpec, error) {
	delete(doc, "executorResources") // Marathon loses it on this path.
	return readUpdate(doc)
}

// readPartialUpdate lays the top-level keys of doc over base.
func readPartialUpdate(doc document, base appSpec) (appSpec, error) {
	update, err := decodeApp(doc)
	if err != nil {
		return appSpec{}, err
	}
	if err := update.translateLegacyFields(); err != nil {
		return appSpec{}, err
	}

	// These two are erased when absent, unlike every other key.
	changed := []string{"resourceLimits", "executorResources"}
	for key := range doc {
		changed = append(changed, key)
		changed = append(changed, replacementKeys[key]...)
	}
	if len(update.Networks) > 0 {
		changed = append(changed, "networks")
	}

	merged, translated := documentOf(base), documentOf(update)
	for _, key := range changed {
		delete(merged, key)
		if translated.has(key) {
			merged[key] = translated[key]
		}
	}
	return readUpdate(merged)
}

// replacementKeys names the keys that a spelling of 1.4 is translated into.
var replacementKeys = map[string][]string{
	"uris":      {"fetch"},
	"ports":     {"portDefinitions"},
	"ipAddress": {"networks", "container"},
}

func readUpdate(doc document) (appSpec, error) {
	spec, err := decodeWholeApp(doc)
	if err != nil {
		return appSpec{}, err
	}
	spec.normalizeNetworking()
	spec.fillHealthPortIndexes()
	err = spec.normalize()
	return spec, err
}

func decodeApp(doc document) (appSpec, error) {
	spec, err := decode[appSpec](doc)
	if err != nil {
		return appSpec{}, err
	}
	return spec, requireVolumeModes(&spec)
}

func decodeWholeApp(doc document) (appSpec, error) {
	spec, err := decodeApp(doc)
	if err != nil {
		return appSpec{}, err
	}
	if err := checkLegacyFields(&spec); err != nil {
		return appSpec{}, err
	}
	err = spec.translateLegacyFields()
	return spec, err
}

func documentOf(spec appSpec) document {
	doc, _ := new(decoder).members(encode(spec), "")
	return doc
}

// normalize does all but networking, which has to come first.
func (a *appSpec) normalize() error {
	a.ID = absoluteID(a.ID)
	a.Role = cmp.Or(a.Role, mesosRole)
	for i, dependency := range a.Dependencies {
		a.Dependencies[i] = absoluteID(dependency)
	}
	for i, check := range a.HealthChecks {
		var err error
		if a.HealthChecks[i], err = check.normalized(); err != nil {
			return err
		}
	}
	for i, check := range a.ReadinessChecks {
		a.ReadinessChecks[i].HTTPStatusCodesForReady = asSet(check.HTTPStatusCodesForReady)
	}
	a.AcceptedResourceRoles = asSet(a.AcceptedResourceRoles)
	a.Constraints = asSet(a.Constraints)
	a.Dependencies = asSet(a.Dependencies)
	a.HealthChecks = asSet(a.HealthChecks)
	a.fillVolumeDefaults()
	a.dropOtherEnginesSettings()
	return nil
}

// fillVolumeDefaults fills the fields whose defaults depend on the app's volumes.
func (a *appSpec) fillVolumeDefaults() {
	for _, mount := range a.volumes() {
		if mount.Persistent != nil {
			mount.Persistent.fillType()
		}
	}
	upgrade := upgradeStrategy{MinimumHealthCapacity: 1, MaximumOverCapacity: 1}
	if a.isResident() || a.hasExternalVolume() {
		upgrade = upgradeStrategy{MinimumHealthCapacity: 0.5}
	}
	a.UpgradeStrategy = cmp.Or(a.UpgradeStrategy, &upgrade)
	a.UnreachableStrategy = cmp.Or(a.UnreachableStrategy, &unreachableStrategy{disabled: a.isResident()})
}

// fillResidency keeps what was sent only before 1.6. Later releases compute it.
func (a *appSpec) fillResidency(r release) {
	if r >= 6 || !a.isResident() {
		a.Residency = nil
	}
	if a.isResident() {
		a.Residency = cmp.Or(a.Residency, &residency{RelaunchEscalationTimeoutSeconds: 3600, TaskLostBehavior: "WAIT_FOREVER"})
	}
}

// asSet drops duplicates and the order sent, which Marathon does not promise
// to keep. Sorting exposes a client that relies on it.
func asSet[T any](items []T) []T {
	slices.SortFunc(items, func(a, b T) int { return bytes.Compare(encode(a), encode(b)) })
	return slices.CompactFunc(items, sameJSON)
}
