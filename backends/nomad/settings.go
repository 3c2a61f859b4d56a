package nomad

import (
	"time"

	"terraform-provider-workload/core"
)

// Settings is the nomad block. Inside its repeated blocks, the canonical spelling of a default is to leave it out.
type Settings struct {
	Region      string   `field:"region" doc:"The region, for a job outside the provider's own. As in a jobspec, global means the provider's."`
	Datacenters []string `field:"datacenters,unordered" doc:"The datacenters that it may run in, with * as a wildcard. Defaults to all."`
	NodePool    string   `field:"node_pool" doc:"The node pool that it runs in."`
	Priority    int      `field:"priority,positive" doc:"Its priority in scheduling and preemption."`
	Group       string   `field:"group" doc:"The group's name. Defaults to the job's name, in letters, digits and dashes."`
	Task        string   `field:"task" doc:"The task's name. Defaults to the job's name, in letters, digits and dashes."`
	Driver      string   `field:"driver" choices:"docker,exec,raw_exec" doc:"The task driver. Only Docker takes an image; the others run the command on the node."`

	NetworkMode   NetworkMode    `field:"network_mode" doc:"The group's network: host, bridge, or cni/NAME. Defaults to host, or to bridge with a health check on an unpublished port."`
	DynamicPorts  []string       `field:"dynamic_ports,unordered" doc:"Labels of ports that Nomad picks, and that the task learns from NOMAD_PORT_label. They are not in endpoints."`
	ReservedPorts map[string]int `field:"reserved_ports" doc:"Fixed ports by label, which Nomad keeps free and Docker does not map: for a container on the network host."`
	Volumes       []string       `field:"volumes,unordered" doc:"The Docker driver's volumes, as SOURCE:TARGET or SOURCE:TARGET:ro. A relative source is in the task's folder, where templates and artifacts are."`

	Canaries        int  `field:"canaries,positive" doc:"The allocations that a start-first rollout begins with. Defaults to rollout.parallelism."`
	ManualPromotion bool `field:"manual_promotion" doc:"Whether canaries wait for someone to promote them. An apply then returns once they are healthy."`
	PurgeOnDestroy  bool `field:"purge_on_destroy" doc:"Whether destroy also removes the stopped job, with its history. It counts once it has been applied."`

	Services   []Service  `field:"service,unordered" doc:"A service to register. Order has no meaning."`
	Templates  []Template `field:"template" doc:"A file that Nomad renders in the task's folder. Editing it restarts the task, whatever its change_mode."`
	Artifacts  []Artifact `field:"artifact" doc:"A download into the task's folder."`
	Vault      []Vault    `field:"vault" doc:"Gives the task a Vault token. At most one, which may be empty."`
	Affinities []Affinity `field:"affinity,unordered" doc:"A preference for some nodes. Order has no meaning."`
	Spreads    []Spread   `field:"spread,unordered" doc:"Spreads allocations over the values of a node attribute. Order has no meaning."`
	Schedule   Schedule   `field:"schedule" doc:"Runs a job periodically, and not on apply."`
	CSI        CSI        `field:"csi" doc:"How the csi mounts claim their volumes."`
}

// Block implements core.Settings.
func (*Settings) Block() core.Field { return "nomad" }

// Recurs implements core.Recurring.
func (s *Settings) Recurs() bool { return s != nil && len(s.Schedule.Cron) > 0 }

const (
	fieldRegion          core.Field = "nomad.region"
	fieldDatacenters     core.Field = "nomad.datacenters"
	fieldNodePool        core.Field = "nomad.node_pool"
	fieldPriority        core.Field = "nomad.priority"
	fieldGroup           core.Field = "nomad.group"
	fieldTask            core.Field = "nomad.task"
	fieldDriver          core.Field = "nomad.driver"
	fieldNetworkMode     core.Field = "nomad.network_mode"
	fieldDynamicPorts    core.Field = "nomad.dynamic_ports"
	fieldReservedPorts   core.Field = "nomad.reserved_ports"
	fieldVolumes         core.Field = "nomad.volumes"
	fieldCanaries        core.Field = "nomad.canaries"
	fieldManualPromotion core.Field = "nomad.manual_promotion"
	fieldPurge           core.Field = "nomad.purge_on_destroy"
	fieldService         core.Field = "nomad.service"
	fieldTemplate        core.Field = "nomad.template"
	fieldArtifact        core.Field = "nomad.artifact"
	fieldVault           core.Field = "nomad.vault"
	fieldAffinity        core.Field = "nomad.affinity"
	fieldSpread          core.Field = "nomad.spread"
	fieldSchedule        core.Field = "nomad.schedule"
	fieldCron            core.Field = "nomad.schedule.cron"
	fieldCSI             core.Field = "nomad.csi"
)

// Nomad's own defaults.
const (
	globalRegion      = "global"
	dockerDriver      = "docker"
	defaultWeight     = 50
	defaultChangeMode = "restart"
	defaultSignal     = core.Signal("SIGHUP")
	defaultSplay      = 5 * time.Second
)

func settingsOf(w core.Workload) Settings { return core.SettingsOf[Settings](w) }

func (s Settings) usesDocker() bool { return s.Driver == "" || s.Driver == dockerDriver }

// NetworkMode is a group's network mode.
type NetworkMode string

// Normalize implements core.Normalizer.
func (m *NetworkMode) Normalize() { core.UnsetIf(m, "host") }

// Schedule is a job's periodic block.
type Schedule struct {
	Cron            []string `field:"cron,unordered" doc:"When to run, as cron expressions. Setting or removing it replaces the job."`
	TimeZone        string   `field:"time_zone" doc:"The time zone of the expressions."`
	ProhibitOverlap bool     `field:"prohibit_overlap" doc:"Whether a run is skipped while the last one goes on."`
	Paused          bool     `field:"paused" doc:"Whether no runs are launched for now."`
}

// CSI is what a claim on a CSI volume needs beyond the volume's ID.
type CSI struct {
	AccessMode     string   `field:"access_mode" choices:"single-node-writer,single-node-reader-only,multi-node-reader-only,multi-node-single-writer,multi-node-multi-writer" doc:"Who may use a volume at a time."`
	AttachmentMode string   `field:"attachment_mode" choices:"file-system,block-device" doc:"How a volume is attached."`
	PerAlloc       bool     `field:"per_alloc" doc:"Whether each allocation has a volume of its own, with the ID SOURCE[INDEX]."`
	FSType         string   `field:"fs_type" doc:"The file system, such as ext4."`
	MountFlags     []string `field:"mount_flags" doc:"Flags for mount, such as noatime."`
}

// successors returns a native element for each wanted one: the held one with the
// same key, so that it keeps the settings that are outside the model, or else a new one.
func successors[W, H any](wanted []W, held []*H, same func(W, *H) bool) []*H {
	var elements []*H
	taken := map[*H]bool{}
	for _, want := range wanted {
		successor := new(H)
		for _, candidate := range held {
			if !taken[candidate] && same(want, candidate) {
				successor, taken[candidate] = candidate, true
				break
			}
		}
		elements = append(elements, successor)
	}
	return elements
}
