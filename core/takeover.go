package core

import (
	"context"
	"maps"
	"slices"
)

// A takeover brings a running workload from another provider's state into this one's. No refresh sees the
// configuration, so it has two steps: Claim finds the workload, and TakeOver compares it with the configuration.

// Foreign is what a Record remembers of a workload that another tool started.
type Foreign struct {
	// Revision is the one that the workload had then. It is set until an update restarts the workload.
	Revision string `json:"revision,omitempty"`
	// Image is a reference that the backend holds, and that stands for the image which state names.
	Image Image `json:"image,omitempty"`
}

// after returns what still holds once the changes are written.
func (f Foreign) after(changes Changes) Foreign {
	if changes.Has(FieldImage) {
		f.Image = ""
	}
	if changes.Effect() >= Restart {
		f.Revision = ""
	}
	return f
}

// ForeignReader is a Backend that makes allowances for what another tool has started.
type ForeignReader interface {
	// ReadForeign is Read, and may report Leftovers. While the workload is at the revision, the notes
	// that cannot be added to a running instance come from last, which is canonical.
	ReadForeign(ctx context.Context, id ID, revision string, last Workload) (*Observed, error)
}

// ImageMatcher is a Backend that can see through an image's ID or digest.
type ImageMatcher interface {
	// RunsImage reports whether the reference names the very image that the workload is fixed to. It pulls nothing.
	RunsImage(ctx context.Context, id ID, image Image) (bool, error)
}

// readAs reads the workload that state calls last, and returns what still holds of the record's Foreign.
func (l Lifecycle) readAs(ctx context.Context, last Workload, record Record) (*Observed, Foreign, error) {
	return l.readAsWith(ctx, last, record, l.read)
}

func (l Lifecycle) readAsWith(ctx context.Context, last Workload, record Record, read ReadFunc[*Observed]) (live *Observed, foreign Foreign, err error) {
	foreign = record.Foreign
	if reader, reads := l.Backend.(ForeignReader); reads && foreign.Revision != "" {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		live, err = reader.ReadForeign(ctx, l.Abilities.CanonicalID(last.ID()), foreign.Revision, l.Abilities.Canonical(last))
	} else {
		live, err = read(ctx, last.ID())
	}
	if err != nil {
		return nil, foreign, err
	}
	// Without a note of them, removing the last secret variable would not look like a change.
	if secret := slices.Concat(slices.Collect(maps.Keys(last.SecretEnv)), record.WriteOnlyEnv); foreign.Revision != "" && len(live.SecretNames) == 0 && len(secret) > 0 {
		live.SecretNames, live.Leftovers = slices.Sorted(slices.Values(secret)), append(live.Leftovers, FieldEnv)
	}
	if foreign.Image != "" && live.Workload.Image == foreign.Image {
		live.Workload.Image = last.Image
	} else {
		foreign.Image = ""
	}
	return live, foreign, nil
}

// Claimed is a workload between the first refresh of a takeover and its first apply.
type Claimed struct {
	Workload Workload
	Outcome
	// Unsupported is as in [Observed].
	Unsupported []string
	// LogOptions names those that Workload leaves out.
	LogOptions []string
}

// Claim reads the workload that known names, and keeps known's files, which no backend can list. It leaves out
// the free text in which the other provider's users keep secrets, as nothing says yet which values those are.
func (l Lifecycle) Claim(ctx context.Context, known Workload, record Record) (Claimed, error) {
	live, err := l.read(ctx, known.ID())
	if err != nil {
		return Claimed{}, err
	}
	w := l.Abilities.Adopted(live)
	w.Name, w.Namespace, w.Files = known.Name, known.Namespace, known.Files
	w.Env, w.Labels, w.Entrypoint, w.Command, w.Shell, w.Health = nil, nil, nil, nil, "", nil
	for i := range w.Mounts {
		w.Mounts[i].DriverOptions = nil
	}
	logOptions := slices.Sorted(maps.Keys(w.Logging.Options))
	w.Logging.Options = nil
	return Claimed{w, Outcome{l.outputs(w, live), record}, live.Unsupported, logOptions}, nil
}

// ClaimByReference is the first Claim. The backend's own reference tells the workload from a namesake.
func (l Lifecycle) ClaimByReference(ctx context.Context, reference string, known Workload) (Claimed, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	id, err := l.Backend.Resolve(ctx, reference)
	if err != nil {
		return Claimed{}, err
	}
	if !l.Abilities.sameObject(id, known.ID()) {
		known.Name, known.Namespace = id.Name, id.Namespace
	}
	claimed, err := l.Claim(ctx, known, Record{})
	claimed.Record.Foreign.Revision = claimed.Revision
	return claimed, err
}

// TakeOver returns the state that a claimed workload would have if written had created it and it had then
// drifted to what it is. A plan from there holds the real differences, and none of spelling or of secrecy.
func (l Lifecycle) TakeOver(ctx context.Context, claimed Workload, record Record, written Workload) (Workload, Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if !l.Abilities.sameObject(claimed.ID(), written.ID()) {
		written.Name, written.Namespace = claimed.Name, claimed.Namespace
	}
	noted := written
	noted.Files = slices.Clone(claimed.Files)
	for i, file := range noted.Files {
		noted.Files[i].Permissions = Some(file.Permissions.Or(DefaultFilePermissions))
		noted.Files[i].Secret = filesByPath(written.Files)[file.Path].isSecret()
	}
	live, foreign, err := l.readAs(ctx, noted, Record{Foreign: Foreign{Revision: record.Foreign.Revision}})
	if err != nil {
		return claimed, Outcome{Record: record}, err
	}
	record.Foreign, record.WriteOnlyEnv = foreign, slices.Sorted(maps.Keys(written.SecretEnvWO))
	record.Completed = live.Completed
	record.Exclusive = live.Exclusive && l.Abilities.Effect(FieldOrder) > StateOnly
	prior := l.Abilities.WithDrift(written, record, live)
	l.Abilities.compareWriteOnly(&prior, live)

	if matcher, matches := l.Backend.(ImageMatcher); matches && written.Image != "" && prior.Image != written.Image {
		var same bool
		if same, err = matcher.RunsImage(ctx, l.Abilities.CanonicalID(claimed.ID()), written.Image); same {
			prior.Image, record.Foreign.Image = written.Image, live.Workload.Image
		}
	}
	return prior, Outcome{l.outputs(prior, live), record}, err
}

// compareWriteOnly gives w another version for each write-only value that is not the live one. Only a takeover has both at hand.
func (a *Abilities) compareWriteOnly(w *Workload, live *Observed) {
	const other = "before "
	for name, value := range w.SecretEnvWO {
		if live.Workload.Env[name] != a.EnvEscape.apply(value) {
			w.SecretEnvVersion = other + live.last.SecretEnvVersion
		}
	}
	w.Files = slices.Clone(w.Files)
	for i, file := range w.Files {
		if held := filesByPath(live.Workload.Files)[file.Path]; file.SecretContentWO.Set && string(held.Data) != file.SecretContentWO.Value {
			w.Files[i].SecretVersion = other + file.SecretVersion
		}
	}
}

// DifferingVariables names the variables that are set in only one of two workloads, or to different values.
func DifferingVariables(a, b Workload) (names []string) {
	first, second := Merged(a.Env, a.SecretEnv), Merged(b.Env, b.SecretEnv)
	for _, name := range slices.Sorted(maps.Keys(Merged(first, second))) {
		before, had := first[name]
		if after, has := second[name]; had != has || before != after {
			names = append(names, name)
		}
	}
	return names
}
