package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// importedApps makes stopped apps through the API and imports them. An apply that
// made them would take minutes, as the CLI saves the whole state after each one.
func (b *bench) importedApps(m marathon, size int) (f folder, imported timing) {
	f, cluster := b.on(m, "imported_apps", size), apiAt(m.URL)
	inParallel(size, func(i int) {
		cluster.call(http.MethodPost, "/v2/apps", object{
			"id": fmt.Sprintf("/%s-%d", f.name(), i), "instances": 0, "mem": 64, "env": object{"MODE": "one", "INDEX": strconv.Itoa(i)}, "labels": object{"team": "shop"},
			"networks":  []object{{"mode": "container/bridge"}},
			"container": object{"type": "DOCKER", "docker": object{"image": b.image}, "portMappings": []object{{"containerPort": 80, "hostPort": 0}}},
		})
	})
	f.write("import.tf", configText("import"))
	imported = f.apply()
	f.write("import.tf", "")
	return f, imported
}

func (b *bench) manyResources() {
	m := startMarathon()
	defer m.stop()
	few, _ := b.importedApps(m, fleet)
	many, _ := b.importedApps(m, 10*fleet)
	took := interleave(min(b.runs, 2), many.plan, few.plan)
	b.within("No-change plan, 2,000 stopped Marathon apps", took[0], "200 of them", took[1], 12)
	b.under("The provider's peak memory in that plan", b.peakMemory(many.plan), 150)
}

var peakResident = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMemory watches this provider's processes while work runs.
func (b *bench) peakMemory(work func() timing) (peak int64) {
	done := make(chan timing)
	go func() { done <- work() }()
	for {
		for _, link := range must(filepath.Glob("/proc/[0-9]*/exe")) {
			if binary, _ := os.Readlink(link); binary != b.binaryOf(ours) {
				continue
			}
			status, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "status")) // It may have ended.
			if match := peakResident.FindSubmatch(status); match != nil {
				peak = max(peak, 1024*must(strconv.ParseInt(string(match[1]), 10, 64)))
			}
		}
		select {
		case <-done:
			if peak == 0 {
				check(fmt.Errorf("no process of %s was seen", b.binaryOf(ours)))
			}
			return peak
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (b *bench) wideWorkloads() {
	for _, kind := range []struct{ what, config string }{{"env entries", "wide_env"}, {"ports", "wide_ports"}} {
		wide, narrow := b.folder(ours, kind.config, 1000), b.folder(ours, kind.config, 100)
		applies := interleave(1, wide.apply, narrow.apply)
		plans := interleave(min(b.runs, 3), wide.plan, narrow.plan)
		b.within("Create a stopped container with 1,000 "+kind.what, applies[0], "100 of them", applies[1], 12)
		b.within("Its no-change plan", plans[0], "100 of them", plans[1], 12)
		wide.destroy()
		narrow.destroy()
	}
}
