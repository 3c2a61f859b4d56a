package main

import (
	"fmt"
	"net/http"
	"time"
)

func (b *bench) nomadJob() {
	own := b.folder(ours, "nomad_job", 1)
	own.write("bare.nomad", fmt.Sprintf(configText("bare_job"), b.image))
	took := interleave(min(b.runs, 3), func() timing {
		defer own.destroy()
		return own.apply()
	}, func() timing {
		defer finish(own.command("nomad", "job", "stop", "-purge", "-detach", "bare"))
		return finish(own.command("nomad", "job", "run", "bare.nomad"))
	})
	more := took[0].wall - took[1].wall
	b.add("Nomad job, apply until healthy", took[0].String(), "`nomad job run`: "+took[1].String(),
		fmt.Sprintf("%+.2f s", more.Seconds()), "at most +0.5 s", verdict(more <= 500*time.Millisecond))
}

func (b *bench) planNomad() {
	address := fromLab("LAB_NOMAD_ADDR")
	b.planLikeContainers("200 jobspecs", b.folder(ours, "nomad_jobspecs", fleet).applied(), address, "NOMAD_ADDR")

	jobs := b.folder(ours, "nomad_jobs", fleet)
	jobs.with("TF_VAR_replicas", "0").apply()
	// Collecting logs takes two processes for each allocation, and gigabytes in all.
	inParallel(fleet, func(i int) {
		job := apiAt(address).call(http.MethodGet, fmt.Sprintf("/v1/job/%s-%d", jobs.name(), i), nil)
		first := func(list any) object { return list.([]any)[0].(object) }
		first(first(job["TaskGroups"])["Tasks"])["LogConfig"].(object)["Disabled"] = true
		apiAt(address).call(http.MethodPost, "/v1/jobs", object{"Job": job})
	})
	jobs.apply()
	jobs.await(func(name string) bool {
		return apiAt(address).call(http.MethodGet, "/v1/job/"+name, nil)["Stable"] == true
	})
	b.planLikeContainers("200 Nomad jobs", jobs, address, "NOMAD_ADDR")
}
