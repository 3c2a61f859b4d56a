package marathon

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

// serverInfo is what requests and defaults depend on.
type serverInfo struct {
	Version string
	Config  struct {
		MesosRole          string `json:"mesos_role"`
		DefaultNetworkName string `json:"default_network_name"`
	} `json:"marathon_config"`
}

// latestServer stands in where no server is asked.
var latestServer = serverInfo{Version: "1.10"}

// atLeast reports whether the version is 1.minor or later.
func (s serverInfo) atLeast(minor int) bool {
	var heldMajor, heldMinor int
	_, err := fmt.Sscanf(strings.TrimPrefix(s.Version, "v"), "%d.%d", &heldMajor, &heldMinor)
	return err == nil && (heldMajor > 1 || heldMajor == 1 && heldMinor >= minor)
}

func (s serverInfo) defaultMaxLaunchDelay() time.Duration {
	if s.atLeast(8) {
		return 5 * time.Minute
	}
	return time.Hour
}

// server asks once what the server is, and refuses one that is too old.
func (a *Apps) server(ctx context.Context) (info serverInfo, err error) {
	if known := a.info.Load(); known != nil {
		return *known, nil
	}
	if err := a.get(ctx, "/v2/info", nil, &info); err != nil {
		return info, err
	}
	if !info.atLeast(4) {
		return info, fmt.Errorf("%s has the version %q. 1.4 or later is needed, as older ones merge every update into the old definition, so nothing could be removed", a.address, info.Version)
	}
	a.info.Store(&info)
	return info, nil
}

// shaped returns an app, given in the layout of 1.5 and later, as the server needs it.
func (a *Apps) shaped(ctx context.Context, definition document) (document, error) {
	info, err := a.server(ctx)
	if err == nil {
		definition, err = core.Clone(definition)
	}
	if err == nil {
		err = info.refuseIgnored(definition)
	}
	if err == nil {
		err = info.refuseWithdrawn(definition)
	}
	if err == nil && !info.atLeast(5) {
		err = toLayout14(definition)
	}
	return definition, err
}

// refuseIgnored refuses what the server would drop without a word.
func (s serverInfo) refuseIgnored(definition document) error {
	container := definition.peek("container")
	volumes := container.children("volumes")
	for _, feature := range []struct {
		used  bool
		since int
		field core.Field
		what  string
	}{
		{definition["role"] != nil, 9, fieldRole, "a role"},
		{container.peek("docker")["pullConfig"] != nil, 5, fieldPullSecret, "a pull secret"},
		{slices.ContainsFunc(volumes, func(v document) bool { return v["secret"] != nil }), 5, fieldVolume, "a secret volume"},
		{slices.ContainsFunc(volumes, func(v document) bool { return v.peek("persistent")["profileName"] != nil }), 6, fieldPersistent, "a disk profile"},
		{slices.ContainsFunc(volumes, func(v document) bool { return v.peek("external")["shared"] == true }), 8, fieldExternal, "a shared volume"},
		{slices.ContainsFunc(definition.children("healthChecks"), func(c document) bool { return c["ipProtocol"] == "IPv6" }), 6, fieldHealthCheck, "a check over IPv6"},
	} {
		if feature.used && !s.atLeast(feature.since) {
			return core.Concerning(feature.field, fmt.Errorf("%s needs Marathon 1.%d or later, and the server is %s. Remove it", feature.what, feature.since, s.Version))
		}
	}
	return nil
}

// refuseWithdrawn refuses what servers after 1.4 still document, but drop or fail on.
func (s serverInfo) refuseWithdrawn(definition document) error {
	if !s.atLeast(5) {
		return nil
	}
	refusal := func(field core.Field, what string) error {
		return core.Concerning(field, fmt.Errorf("%s works only on Marathon 1.4, and the server is %s. Remove it", what, s.Version))
	}
	if slices.ContainsFunc(definition.children("healthChecks"), func(c document) bool { return c["ignoreHttp1xx"] == true }) {
		return refusal(fieldHealthCheck, "ignoring 1xx replies (ignoreHttp1xx)")
	}
	for _, volume := range slices.Concat(definition.peek("container").children("volumes"), definition.children("volumes")) {
		for _, constraint := range listIn(volume.peek("persistent")["constraints"]) {
			if slices.Index(listIn(constraint), any(string(opUnlike))) == 1 {
				return refusal(fieldPersistent, "a persistent volume's constraint with UNLIKE")
			}
		}
	}
	return nil
}
