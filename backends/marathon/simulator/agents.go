package simulator

import (
	"fmt"
	"time"
)

const (
	agentHost  = "127.0.0.1"
	agentCount = 3
)

var agentSize = resources{cpus: 8, mem: 16384, disk: 102400}

// agent is an index below agentCount.
type agent int

func (a agent) id() string { return fmt.Sprintf("%s-S%d", clusterID, a) }

type resources struct{ cpus, mem, disk, gpus float64 }

func (a *appSpec) resources() resources {
	needed := resources{cpus: a.CPUs, mem: a.Mem, disk: a.Disk, gpus: float64(a.GPUs)}
	for _, mount := range a.volumes() {
		needed.disk += float64(orZero(mount.Persistent).Size)
	}
	return needed
}

type declineReason string

const (
	insufficientCPUs   declineReason = "InsufficientCpus"
	insufficientMemory declineReason = "InsufficientMemory"
	insufficientDisk   declineReason = "InsufficientDisk"
	insufficientGPUs   declineReason = "InsufficientGpus"
	insufficientPorts  declineReason = "InsufficientPorts"
)

// declineReasons are in the order of Marathon's filters.
var declineReasons = []declineReason{
	"UnfulfilledRole", "UnfulfilledConstraint", "NoCorrespondingReservationFound", "AgentMaintenance",
	insufficientCPUs, insufficientMemory, insufficientDisk, insufficientGPUs, insufficientPorts,
	"DeclinedScarceResources",
}

// offer is what an agent had free at one time.
type offer struct {
	agent agent
	free  resources
	at    timestamp
	// declinedFor is in filter order, and empty if the offer was used.
	declinedFor []declineReason
}

func (c *cluster) offerFrom(on agent, now time.Time) offer {
	free := agentSize
	for _, t := range c.tasks {
		if t.agent == on {
			used := t.app.resources()
			free = resources{free.cpus - used.cpus, free.mem - used.mem, free.disk - used.disk, free.gpus - used.gpus}
		}
	}
	return offer{agent: on, free: free, at: timestampOf(now)}
}

// match launches a task on the offer, or records why it cannot and returns nil.
func (o *offer) match(version *appVersion, now time.Time) *task {
	// Mesos counts in thousandths, which hides the error of summing floats.
	const tolerance = 0.0005
	require := func(needed, free float64, otherwise declineReason) {
		if needed > free+tolerance {
			o.declinedFor = append(o.declinedFor, otherwise)
		}
	}
	needed := version.resources()
	require(needed.cpus, o.free.cpus, insufficientCPUs)
	require(needed.mem, o.free.mem, insufficientMemory)
	require(needed.disk, o.free.disk, insufficientDisk)
	require(needed.gpus, o.free.gpus, insufficientGPUs)
	if len(o.declinedFor) > 0 {
		return nil
	}
	ports, err := bindHostPorts(version.hostPortRequests())
	if err != nil {
		o.declinedFor = append(o.declinedFor, insufficientPorts)
		return nil
	}
	return newTask(version, o.agent, ports, now)
}
