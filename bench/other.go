package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// otherCommands times what has no target.
func (b *bench) otherCommands() {
	repeat := func(work string, command func() timing) { b.note(work, interleave(min(b.runs, 3), command)[0]) }
	planChanges := func(f folder) func() timing { return func() timing { return f.run("plan", "-var=edition=two") } }

	containers := b.folder(ours, "containers", fleet).applied()
	repeat("Plan that changes 200 containers", planChanges(containers))
	repeat("Plan that creates 200 containers", planChanges(b.folder(ours, "containers", fleet+1)))
	repeat("Plan that changes 200 jobspecs", planChanges(b.folder(ours, "nomad_jobspecs", fleet).applied()))
	repeat("Plan that reads 200 data sources", planChanges(b.folder(ours, "data_sources", fleet).with("TF_VAR_name", containers.name())))

	separate := b.folder(ours, "containers", 0)
	var blocks strings.Builder
	for i := range fleet {
		blocks.WriteString(strings.Replace(configText("containers"), `"web"`, fmt.Sprintf(`"web%d"`, i), 1))
	}
	separate.write("main.tf", blocks.String())
	repeat("`validate` of 200 resource blocks", func() timing { return separate.run("validate") })

	large := b.folder(ours, "large_file", 1)
	large.write("large.bin", strings.Repeat(rand.Text(), 2e6))
	b.note("Create a container with a file of 52 MB", large.apply())
	repeat("Its no-change plan", large.plan)
	large.destroy()

	m := startMarathon()
	defer m.stop()
	apps, imported := b.importedApps(m, fleet)
	b.note("Import 200 Marathon apps", imported)
	b.workloadCommands(apps)
}

func (b *bench) workloadCommands(f folder) {
	workload := func(args ...string) timing {
		scratch := f
		scratch.dir = must(os.MkdirTemp(b.root, "written"))
		return finish(scratch.command(filepath.Join(b.binaries, "workload"), args...))
	}
	b.note("`workload adopt` of 200 Marathon apps", workload("adopt", "--from", "marathon"))

	compose := "services:\n"
	for i := range fleet {
		compose += fmt.Sprintf("  web%d: {image: nginx, environment: {INDEX: '%[1]d'}, ports: ['%d:80'], mem_limit: 64m}\n", i, 20000+i)
	}
	f.write("compose.yaml", compose)
	b.note("`workload convert` of 200 Compose services", workload("convert", "--to", "nomad", filepath.Join(f.dir, "compose.yaml")))
}
