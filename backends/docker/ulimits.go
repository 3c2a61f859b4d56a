package docker

import (
	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/core"
)

// Ulimit is a limit on one of a process's resources.
type Ulimit struct {
	Name string               `field:"name,required" doc:"The resource." choices:"core,cpu,data,fsize,locks,memlock,msgqueue,nice,nofile,nproc,rss,rtprio,rttime,sigpending,stack"`
	Soft int64                `field:"soft,required" doc:"The limit in force, or -1 for none."`
	Hard core.Optional[int64] `field:"hard" doc:"The most that the process may raise it to. Defaults to soft."`
}

// Normalize implements core.Normalizer.
func (u *Ulimit) Normalize() { u.Hard = core.Some(u.Hard.Or(u.Soft)) }

// Minimize implements core.Minimizer.
func (u *Ulimit) Minimize() {
	if u.Hard.Value == u.Soft {
		u.Hard = core.Optional[int64]{}
	}
}

func toUlimits(limits []Ulimit) (converted []*container.Ulimit) {
	for _, limit := range limits {
		converted = append(converted, &container.Ulimit{Name: limit.Name, Soft: limit.Soft, Hard: limit.Hard.Value})
	}
	return converted
}

func fromUlimits(limits []*container.Ulimit) (converted []Ulimit) {
	for _, limit := range limits {
		if limit != nil {
			converted = append(converted, Ulimit{limit.Name, limit.Soft, core.Some(limit.Hard)})
		}
	}
	return converted
}
