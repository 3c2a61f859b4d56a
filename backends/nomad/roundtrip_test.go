package nomad

import (
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
)

func TestTranslationIsLossless(t *testing.T) {
	coretest.RoundTrip(t, Abilities(), func(t *rapid.T, id core.ID) coretest.Store {
		job, translator := newJob(id), translator{mhzPerCPU: rapid.Int64Range(DefaultMHzPerCPU, 4000).Draw(t, "mhz")}
		return func(w core.Workload, changes core.Changes) *core.Observed {
			translator.write(job, w, changes)
			job.Canonicalize()
			var err error
			if job, err = core.Clone(job); err != nil {
				t.Fatal(err)
			}
			return translator.observe(job)
		}
	})
}
