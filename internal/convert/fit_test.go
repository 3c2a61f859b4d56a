package convert

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
)

func TestAnyWorkloadFitsAnyTarget(t *testing.T) {
	dialects := map[Target]*core.Dialect{}
	for _, target := range Targets {
		dialects[target] = kinds[target].dialect()
	}
	coretest.Check(t, func(t *rapid.T) {
		from := dialects[rapid.SampledFrom(Targets).Draw(t, "from")]
		w := coretest.Workload(from.Abilities).Draw(t, "workload")
		for _, to := range dialects {
			copied, err := core.Clone(w)
			if err != nil {
				t.Fatal(err)
			}
			fitted := to.Fit(core.Portable{Workload: copied}, from, func(core.Workload) core.Problems { return nil })
			if problems := to.Validate(fitted.Workload, nil); len(problems) > 0 {
				t.Fatalf("a %s refuses it: %s", to.Noun, problems.Strings())
			}
			if to == from && len(fitted.Losses) > 0 && !strings.Contains(fitted.Losses[0].Message, "no limit") {
				t.Fatalf("a %s loses what is its own: %s", to.Noun, fitted.Losses.Strings())
			}
		}
	})
}
