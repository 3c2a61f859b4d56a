package main

import (
	"fmt"
	"net/http"
)

// fleet is the number of workloads in most rows.
const fleet = 200

// theirContainers gives the image by its ID, as the incumbent would otherwise plan a replacement.
func (b *bench) theirContainers(size int) folder {
	id := b.docker().call(http.MethodGet, "/images/"+b.image+"/json", nil)["Id"]
	return b.folder(theirs, "their_containers", size).with("TF_VAR_image", fmt.Sprint(id))
}

func (b *bench) planOneContainer() {
	own, other := b.folder(ours, "containers", 1).applied(), b.theirContainers(1).applied()
	took := interleave(3*b.runs, own.plan, other.plan)
	b.faster("No-change plan, 1 container", took[0], took[1], 1.5)
	own.destroy()
	other.destroy()
}

func (b *bench) planContainers() {
	own, other := b.folder(ours, "containers", fleet).applied(), b.theirContainers(fleet).applied()
	took := interleave(b.runs, own.plan, other.plan)
	b.faster("No-change plan, 200 containers", took[0], took[1], 3)
	b.planFromAfar("200 containers", own, b.docker(), "DOCKER_HOST", "tcp")
}

// createContainers gives each contender an engine that holds none of the others' containers.
func (b *bench) createContainers() {
	own, other, engine := b.folder(ours, "containers", fleet), b.theirContainers(fleet), b.docker()
	own.destroy()
	other.destroy()

	ownCreate, ownDestroy := own.apply(), own.destroy()
	bareCreate := inParallel(fleet, func(i int) {
		engine.call(http.MethodPost, fmt.Sprintf("/containers/create?name=bare-%d", i), object{
			"Image": b.image, "Env": []string{"MODE=one", fmt.Sprint("INDEX=", i)}, "Labels": object{"team": "shop"}, "ExposedPorts": object{"80/tcp": object{}},
			"HostConfig": object{"Memory": 64 << 20, "PortBindings": object{"80/tcp": []object{{}}}, "RestartPolicy": object{"Name": "unless-stopped"}},
		})
		engine.call(http.MethodPost, fmt.Sprintf("/containers/bare-%d/start", i), nil)
	})
	bareDestroy := inParallel(fleet, func(i int) {
		engine.call(http.MethodPost, fmt.Sprintf("/containers/bare-%d/stop", i), nil)
		engine.call(http.MethodDelete, fmt.Sprintf("/containers/bare-%d", i), nil)
	})
	otherCreate, otherDestroy := other.apply(), other.destroy()

	b.faster("Create 200 containers, `wait = false`", ownCreate, otherCreate, 1)
	b.within("The same", ownCreate, "bare API", bareCreate, 1.15)
	b.faster("Destroy 200 containers", ownDestroy, otherDestroy, 1)
	b.within("The same", ownDestroy, "bare API", bareDestroy, 1.15)
}

func (b *bench) stack() {
	own, other := b.folder(ours, "stack", 5), b.folder(theirs, "their_stack", 5)
	// An engine's first pull and first overlay network are slow for whoever comes first.
	own.applied().destroy()
	applies := interleave(1, own.apply, other.apply)
	plans := interleave(min(b.runs, 3), own.plan, other.plan)
	destroys := interleave(1, own.destroy, other.destroy)
	b.faster("Stack (an overlay network, a volume, 5 services), apply until running", applies[0], applies[1], 3.5)
	b.faster("The stack's plan", plans[0], plans[1], 15)
	b.faster("The stack's destroy", destroys[0], destroys[1], 1.6)
}
