package marathon

import (
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"

	"terraform-provider-workload/core"
)

// dockerOption is a shared field that Marathon has no place for but an option of docker run.
type dockerOption struct {
	key    string
	field  core.Field
	values func(core.Workload) []string
	// read adds a value to the workload, unless the field cannot hold it.
	read func(w *core.Workload, value string) bool
}

func textOption[T ~string](key string, field core.Field, at func(*core.Workload) *T, parse func(string) (T, error)) dockerOption {
	return dockerOption{key, field,
		func(w core.Workload) []string { return slices.DeleteFunc([]string{string(*at(&w))}, isEmpty) },
		func(w *core.Workload, value string) bool {
			parsed, err := parse(value)
			if err == nil && value != "" {
				*at(w) = parsed
			}
			return err == nil && value != ""
		}}
}

func listOption[T ~string](key string, field core.Field, at func(*core.Workload) *[]T, parse func(string) (T, error)) dockerOption {
	return dockerOption{key, field,
		func(w core.Workload) []string { return core.Convert[string](*at(&w)) },
		func(w *core.Workload, value string) bool {
			parsed, err := parse(value)
			if err == nil {
				*at(w) = append(*at(w), parsed)
			}
			return err == nil
		}}
}

func anyText[T ~string](text string) (T, error) { return T(text), nil }

func isEmpty(text string) bool { return text == "" }

func dockerOptions() []dockerOption {
	type workload = core.Workload
	return []dockerOption{
		{"entrypoint", core.FieldEntrypoint, func(w workload) []string { return w.Entrypoint },
			func(w *workload, value string) bool { w.Entrypoint = []string{value}; return true }},
		textOption("user", core.FieldUser, func(w *workload) *string { return &w.User }, anyText),
		textOption("workdir", core.FieldWorkingDir, func(w *workload) *core.Path { return &w.WorkingDir }, core.ParsePath),
		textOption("hostname", core.FieldHostname, func(w *workload) *string { return &w.Hostname }, anyText),
		textOption("stop-signal", "stop.signal", func(w *workload) *core.Signal { return &w.Stop.Signal }, core.ParseSignal),
		textOption("log-driver", "logging.driver", func(w *workload) *string { return &w.Logging.Driver }, anyText),
		listOption("cap-add", "security.cap_add", func(w *workload) *[]core.Capability { return &w.Security.CapAdd }, anyText),
		listOption("cap-drop", "security.cap_drop", func(w *workload) *[]core.Capability { return &w.Security.CapDrop }, anyText),
		listOption("dns", "dns.servers", func(w *workload) *[]core.IP { return &w.DNS.Servers }, core.ParseIP),
		listOption("dns-search", "dns.search", func(w *workload) *[]string { return &w.DNS.Search }, anyText),
		listOption("dns-opt", "dns.options", func(w *workload) *[]string { return &w.DNS.Options }, anyText),
		{"read-only", "security.read_only", readOnlyValues, readReadOnly},
		{"log-opt", "logging.options", logOptionValues, readLogOption},
		{"add-host", core.FieldHosts, hostValues, readHost},
		// As one of Marathon's volumes, a name would be a folder in the sandbox.
		{"volume", core.FieldMount, mountValues(core.VolumeMount), readMount(core.VolumeMount)},
		{"tmpfs", core.FieldMount, mountValues(core.TmpfsMount), readMount(core.TmpfsMount)},
	}
}

func readOnlyValues(w core.Workload) []string {
	if w.Security.ReadOnly {
		return []string{"true"}
	}
	return nil
}

func readReadOnly(w *core.Workload, value string) bool {
	w.Security.ReadOnly = w.Security.ReadOnly || value == "true"
	return value == "true"
}

func logOptionValues(w core.Workload) (values []string) {
	for _, name := range slices.Sorted(maps.Keys(w.Logging.Options)) {
		values = append(values, name+"="+w.Logging.Options[name])
	}
	return values
}

func readLogOption(w *core.Workload, value string) bool {
	name, setting, ok := strings.Cut(value, "=")
	if ok {
		put(&w.Logging.Options, name, setting)
	}
	return ok
}

func hostValues(w core.Workload) (values []string) {
	for _, entry := range w.Hosts.Entries() {
		values = append(values, entry.Name+":"+entry.Address)
	}
	return values
}

func readHost(w *core.Workload, value string) bool {
	name, address, _ := strings.Cut(value, ":")
	if _, err := netip.ParseAddr(address); name == "" || err != nil && address != core.HostGateway {
		return false
	}
	w.Hosts = core.HostsOf(append(w.Hosts.Entries(), core.HostEntry{Name: name, Address: address}))
	return true
}

func mountValues(kind core.MountType) func(core.Workload) []string {
	return func(w core.Workload) (values []string) {
		for _, mount := range w.Mounts {
			value := strings.TrimPrefix(mount.Source+":"+string(mount.Target), ":")
			if mount.ReadOnly {
				value += ":ro"
			}
			if mount.Type == kind {
				values = append(values, value)
			}
		}
		return values
	}
}

func readMount(kind core.MountType) func(*core.Workload, string) bool {
	return func(w *core.Workload, value string) bool {
		mount := core.Mount{Type: kind}
		value, mount.ReadOnly = strings.CutSuffix(value, ":ro")
		if kind == core.VolumeMount {
			mount.Source, value, _ = strings.Cut(value, ":")
		}
		if !path.IsAbs(value) || strings.Contains(value, ":") || strings.Contains(mount.Source, "/") {
			return false
		}
		mount.Target = core.Path(value)
		w.Mounts = append(w.Mounts, mount)
		return true
	}
}

// readParameter gives a parameter to the shared field that can hold it, and returns that field or else fieldParameter.
func readParameter(w *core.Workload, parameter Parameter) core.Field {
	for _, option := range dockerOptions() {
		if option.key == parameter.Key && option.read(w, parameter.Value) {
			return option.field
		}
	}
	return fieldParameter
}

// writeParameters exchanges the parameters of the fields that change, and leaves the others as they are.
func writeParameters(held heldApp, w core.Workload, changes core.Changes) {
	changed := func(field core.Field) bool {
		return changes.Has(field, fieldContainerizer) || field == core.FieldEntrypoint && changes.HasProcess()
	}
	parameters := slices.DeleteFunc(slices.Clone(held.Container.Docker.Parameters), func(p Parameter) bool {
		return changed(readParameter(new(core.Workload), p))
	})
	for _, option := range dockerOptions() {
		for _, value := range option.values(w) {
			if changed(option.field) && usesDocker(w) {
				parameters = append(parameters, Parameter{option.key, value})
			}
		}
	}
	if changed(fieldParameter) {
		parameters = append(parameters, settingsOf(w).Parameters...)
	}
	held.document.child("container").child("docker").setChildren("parameters", each(parameters, func(p Parameter) document {
		return document{"key": p.Key, "value": p.Value}
	}))
}
