package docker

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"regexp"

	"terraform-provider-workload/core"
)

// SwarmSecret is a Swarm secret, through all its versions.
type SwarmSecret struct {
	ID            string            `field:"id,computed" doc:"The secret's name, which is also its import ID."`
	Name          string            `field:"name,required" doc:"The name that services use."`
	Data          SealedText        `field:"data,sensitive" doc:"The content, which is stored in state. A change rotates the secret."`
	Base64        SealedBase64      `field:"data_base64,sensitive" doc:"Binary content, in place of data."`
	DataWO        SealedText        `field:"data_wo,writeonly" doc:"Like data, but kept out of state. It is sent only when data_wo_version changes."`
	Version       string            `field:"data_wo_version" doc:"Any value. Change it to rotate the secret to data_wo."`
	Labels        map[string]string `field:"labels" doc:"The secret's labels. A change restarts nothing."`
	KeepOnDestroy bool              `field:"keep_on_destroy"`
	Timeouts      core.Timeouts     `field:"timeouts"`

	EngineID   string `field:"engine_id,computed" doc:"The ID of the current version."`
	ObjectName string `field:"object_name,computed" doc:"The current version's name in the Swarm: NAME at first, and NAME.v-SUFFIX after a rotation."`
}

// SwarmConfig is a Swarm config, through all its versions. Only its tags set it apart from a secret, so the two convert.
type SwarmConfig struct {
	ID            string            `field:"id,computed" doc:"The config's name, which is also its import ID."`
	Name          string            `field:"name,required" doc:"The name that services use."`
	Data          SealedText        `field:"data" doc:"The content. A change rotates the config."`
	Base64        SealedBase64      `field:"data_base64" doc:"Binary content, in place of data."`
	DataWO        SealedText        `field:"data_wo,writeonly" doc:"Like data, but kept out of plans and state. It is sent only when data_wo_version changes."`
	Version       string            `field:"data_wo_version" doc:"Any value. Change it to rotate the config to data_wo."`
	Labels        map[string]string `field:"labels" doc:"The config's labels. A change restarts nothing."`
	KeepOnDestroy bool              `field:"keep_on_destroy"`
	Timeouts      core.Timeouts     `field:"timeouts"`

	EngineID   string `field:"engine_id,computed" doc:"The ID of the current version."`
	ObjectName string `field:"object_name,computed" doc:"The current version's name in the Swarm: NAME at first, and NAME.v-SUFFIX after a rotation."`
}

// Sealed is an object whose content Swarm cannot change.
type Sealed interface{ SwarmSecret | SwarmConfig }

// SealedText is content as it is.
type SealedText string

// ParseText implements the grammar of an attribute.
func (t *SealedText) ParseText(text string) error {
	if *t = SealedText(text); text == "" {
		return errEmptyContent
	}
	return nil
}

func (t SealedText) String() string { return string(t) }

var errEmptyContent = errors.New("it is empty, and Swarm stores no empty content; give it at least one byte")

// SealedBase64 is content in base64.
type SealedBase64 string

// ParseText implements the grammar of an attribute. Its errors never quote the text.
func (b *SealedBase64) ParseText(text string) error {
	content, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return errors.New("it is not base64; use filebase64() or base64encode(), or put plain text in data")
	}
	if *b = SealedBase64(base64.StdEncoding.EncodeToString(content)); len(content) == 0 {
		return errEmptyContent
	}
	return nil
}

func (b SealedBase64) String() string { return string(b) }

func (s SwarmSecret) content() []byte {
	if s.Base64 == "" {
		return []byte(cmp.Or(s.Data, s.DataWO))
	}
	content, _ := base64.StdEncoding.DecodeString(string(s.Base64)) // ParseText has checked it.
	return content
}

// hasContent is false for an imported object that keeps what it has.
func (s SwarmSecret) hasContent() bool { return s.Data != "" || s.Base64 != "" || s.Version != "" }

const (
	fieldData        core.Field = "data"
	fieldDataBase64  core.Field = "data_base64"
	fieldDataWO      core.Field = "data_wo"
	fieldDataVersion core.Field = "data_wo_version"

	// longestRotatingName leaves room for a version's suffix in Swarm's 64 characters.
	longestRotatingName = 64 - len(".v-01234567")
)

// SecretKind describes a Swarm secret, whose content Swarm never returns.
func SecretKind() *core.ObjectKind[SwarmSecret] {
	kind := sealedKind[SwarmSecret]("Swarm secret", 500*1024)
	kind.Unreadable = append(kind.Unreadable, fieldData, fieldDataBase64)
	kind.Seen = func(live, last SwarmSecret) SwarmSecret {
		if live.EngineID != last.EngineID {
			live.Data, live.Base64, live.Version = "", "", ""
		}
		return live
	}
	return kind
}

// ConfigKind describes a Swarm config.
func ConfigKind() *core.ObjectKind[SwarmConfig] {
	kind := sealedKind[SwarmConfig]("Swarm config", 1000*1024)
	kind.Seen = func(live, last SwarmConfig) SwarmConfig {
		if last.Data == "" && last.Base64 == "" || bytes.Equal(SwarmSecret(live).content(), SwarmSecret(last).content()) {
			live.Data, live.Base64 = last.Data, last.Base64
		}
		if live.EngineID != last.EngineID {
			live.Version = ""
			// A version that state does not know is from a rotation that was killed, and the services may not have it yet.
			if last.EngineID != "" && live.ObjectName != live.Name {
				live.Data, live.Base64 = "", ""
			}
		}
		return live
	}
	return kind
}

func sealedKind[M Sealed](noun string, sizeLimit int) *core.ObjectKind[M] {
	return &core.ObjectKind[M]{
		Noun: noun,
		Names: core.NameRule{
			Pattern:     regexp.MustCompile(`^[a-zA-Z0-9]([a-zA-Z0-9_.-]{0,62}[a-zA-Z0-9])?$`),
			Description: `up to 64 letters, digits, "_", "." and "-", starting and ending with a letter or digit`,
		},
		Effects:        map[core.Field]core.Effect{core.FieldLabels: core.Live, fieldData: core.Restart, fieldDataBase64: core.Restart, fieldDataVersion: core.Restart},
		Unreadable:     []core.Field{fieldDataVersion},
		RestartWarning: "Every service that uses it will restart, whoever manages it. A job is not run again.\n\n" + changeTogether + ".",
		Check: func(written M, unknown core.Unknowns) core.Problems {
			return SwarmSecret(written).check(sizeLimit, unknown)
		},
		Needless: func(before, after M, changed core.Field) bool {
			prior, want := SwarmSecret(before), SwarmSecret(after)
			sameContent := want.Version == "" && bytes.Equal(prior.content(), want.content())
			return (changed == fieldData || changed == fieldDataBase64 || changed == fieldDataVersion) && (!want.hasContent() || sameContent)
		},
		Refuse: func(prior *M, after M, unknown core.Unknowns, changes core.Changes) (problems core.Problems) {
			want := SwarmSecret(after)
			if prior == nil && !want.hasContent() && !unknown.Has(fieldData, fieldDataBase64, fieldDataVersion) {
				problems.Add(fieldData, "A new %s needs content. Set data, data_base64 or data_wo.", noun)
			}
			if changes.Effect() == core.Restart && len(want.Name) > longestRotatingName {
				problems.Add(core.FieldName, "A rotation adds a suffix, for which this name has no room. Shorten it to %d characters.", longestRotatingName)
			}
			return problems
		},
	}
}

func (s SwarmSecret) check(sizeLimit int, unknown core.Unknowns) (problems core.Problems) {
	core.ValidateLabels(s.Labels, &problems)
	if name := logicalName(s.Name); name != s.Name {
		problems.Add(core.FieldName, "%q is the name of one version. Write %q.", s.Name, name)
	}
	var set []core.Field
	for i, field := range []core.Field{fieldData, fieldDataBase64, fieldDataWO} {
		if []string{string(s.Data), string(s.Base64), string(s.DataWO)}[i] != "" {
			set = append(set, field)
		}
	}
	switch size := len(s.content()); {
	case len(set) > 1:
		problems.Add(set[1], "Set only one of data, data_base64 and data_wo.")
	case size >= sizeLimit:
		problems.Add(set[0], "The content has %d bytes, and Swarm stores fewer than %d. Put it in the image or a volume.", size, sizeLimit)
	case (s.DataWO == "") != (s.Version == "") && !unknown.Has(fieldDataWO, fieldDataVersion):
		problems.Add(fieldDataVersion, "data_wo and data_wo_version go together, as only a new version shows that the content has changed. Set both, or neither.")
	}
	return problems
}
