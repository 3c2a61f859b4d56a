package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	engineDocker = "DOCKER"
	engineMesos  = "MESOS"
)

type container struct {
	Type         string        `json:"type" default:"DOCKER" enum:"DOCKER|MESOS"`
	Docker       *docker       `json:"docker,omitempty"`
	LinuxInfo    *linuxInfo    `json:"linuxInfo,omitempty"`
	Volumes      []volume      `json:"volumes" default:"[]"`
	PortMappings []portMapping `json:"portMappings,omitzero"`
}

type docker struct {
	ForcePullImage bool              `json:"forcePullImage"`
	Image          string            `json:"image" required:"true"`
	Parameters     []dockerParameter `json:"parameters" default:"[]"`
	Privileged     bool              `json:"privileged"`
	PullConfig     *secretRef        `json:"pullConfig,omitempty"`

	// The spellings of Marathon 1.4: translated on the way in, never returned.
	Network      string        `json:"network,omitempty" enum:"BRIDGE|HOST|NONE|USER"`
	PortMappings []portMapping `json:"portMappings,omitzero"`
}

type dockerParameter struct {
	Key   string `json:"key" required:"true"`
	Value string `json:"value" required:"true"`
}

type secretRef struct {
	Secret string `json:"secret" required:"true"`
}

type linuxInfo struct {
	Seccomp *struct {
		ProfileName string `json:"profileName,omitempty"`
		Unconfined  bool   `json:"unconfined"`
	} `json:"seccomp,omitempty"`
	IPCInfo *struct {
		Mode    string `json:"mode" default:"PRIVATE" enum:"PRIVATE|SHARE_PARENT"`
		ShmSize *int   `json:"shmSize,omitempty" min:"0"`
	} `json:"ipcInfo,omitempty"`
}

// volume is a host volume unless Persistent, External or Secret is set.
type volume struct {
	ContainerPath string            `json:"containerPath" required:"true"`
	HostPath      string            `json:"hostPath,omitempty"`
	Mode          string            `json:"mode,omitempty" enum:"RO|RW"`
	Persistent    *persistentVolume `json:"persistent,omitempty"`
	External      *externalVolume   `json:"external,omitempty"`
	Secret        string            `json:"secret,omitempty"`
}

type persistentVolume struct {
	Type        string     `json:"type,omitempty" enum:"root|path|mount"`
	Size        int        `json:"size" required:"true"`
	MaxSize     *int       `json:"maxSize,omitempty"`
	ProfileName string     `json:"profileName,omitempty"`
	Constraints [][]string `json:"constraints" default:"[]"`
}

type externalVolume struct {
	Size     *int              `json:"size,omitempty" min:"0"`
	Name     string            `json:"name" required:"true"`
	Provider string            `json:"provider" required:"true"`
	Options  map[string]string `json:"options" default:"{}"`
	Shared   bool              `json:"shared"`
}

func newMesosContainer() *container {
	return &container{Type: engineMesos, Volumes: []volume{}}
}

// dropOtherEnginesSettings forgets, without a word, what the app's engine has no place for.
func (a *appSpec) dropOtherEnginesSettings() {
	if a.usesDockerEngine() {
		a.Container.LinuxInfo = nil
	} else if image := orZero(a.Container).Docker; image != nil {
		image.Privileged = false
	}
}

// refuseVolumeConstraints fails after validation, which lets UNLIKE pass. Only 1.4 can store that.
func refuseVolumeConstraints(a *appSpec, r release) error {
	for _, mount := range a.volumes() {
		for _, constraint := range orZero(mount.Persistent).Constraints {
			if r > 4 && slices.Index(constraint, "LIKE") != 1 {
				return serverError("illegal volume constraint %s", strings.Join(constraint, ","))
			}
		}
	}
	return nil
}

func (p *persistentVolume) fillType() {
	if p.ProfileName != "" {
		p.Type = cmp.Or(p.Type, "mount")
	}
	p.Type = cmp.Or(p.Type, "root")
}

func (v *violations) checkContainer(a *appSpec) {
	image := a.docker()
	if a.Container != nil && a.Container.Docker != nil {
		v.addIf(image.Image == "", "/container/docker/image", "must not be empty")
	} else {
		v.addIf(a.usesDockerEngine(), "/container/docker", "not defined")
	}
	if a.usesDockerEngine() {
		v.addIf(image.PullConfig != nil, "/container/docker/pullConfig", "pullConfig is not supported with Docker containerizer")
		v.addIf(a.GPUs > 0, "/", "GPU resources only work with the Mesos containerizer")
		v.addIf(a.Check != nil, "/", "AppDefinition must not use 'checks' if using docker")
	} else {
		v.addIf(len(image.Parameters) > 0, "/container/docker/parameters", "must be empty")
	}
	if image.PullConfig != nil {
		v.checkSecretRef(a, image.PullConfig.Secret, "/container/docker/pullConfig")
	}
	for i, mount := range a.volumes() {
		v.checkVolume(a, mount, element("/container/volumes", i))
	}
}

func (v *violations) checkVolume(a *appSpec, mount volume, path string) {
	v.addIf(mount.ContainerPath == "", path+"/containerPath", "must not be empty")
	if mount.Secret != "" {
		v.checkSecretRef(a, mount.Secret, path+"/secret")
		return
	}
	switch {
	case mount.Persistent != nil:
		v.addIf(strings.Contains(mount.ContainerPath, "/"), path+"/containerPath", `value must not contain "/"`)
		v.addIf(mount.Mode == "RO", path+"/mode", "does not equal RW")
		v.addIf(mount.Persistent.Size <= 0, path+"/persistent/size", fmt.Sprintf("got %d, expected more than 0", mount.Persistent.Size))
	case mount.External != nil:
		v.addIf(mount.External.Provider == "dvdi" && a.Instances > 1,
			"/", fmt.Sprintf("Number of instances is limited to 1 when declaring DVDI volumes in app [%s]", a.ID))
	default:
		v.addIf(mount.HostPath == "", path+"/hostPath", "must not be empty")
	}
}

// requireVolumeModes stands for a schema rule that tags cannot state: every
// kind of volume but a secret needs a mode.
func requireVolumeModes(a *appSpec) error {
	var v violations
	for i, mount := range a.volumes() {
		v.addIf(mount.Secret == "" && mount.Mode == "", element("/container/volumes", i)+"/mode", "error.path.missing")
	}
	return v.asSchemaError()
}

// claimsVolume reports whether the app has an unshared external volume of that name.
func (a *appSpec) claimsVolume(name string) bool {
	return slices.ContainsFunc(a.volumes(), func(v volume) bool {
		return v.External != nil && v.External.Name == name && !v.External.Shared
	})
}
