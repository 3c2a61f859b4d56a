package provider_test

import (
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// The reference pages quote these files, so a mistake in one would be copied by its readers.
func TestEveryReferenceExampleValidates(t *testing.T) {
	resources, _ := filepath.Glob("../../examples/resources/*/resource.tf")
	sources, _ := filepath.Glob("../../examples/data-sources/*/data-source.tf")
	if len(resources) == 0 || len(sources) == 0 {
		t.Fatal("no examples were found")
	}
	f := clitest.New(t, clitest.Terraform)
	for _, example := range append(resources, sources...) {
		text, err := os.ReadFile(example)
		if err != nil {
			t.Fatal(err)
		}
		f.Write(string(text))
		for _, problem := range f.Validate() {
			t.Errorf("%s: %s: %s", example, problem.Summary, problem.Detail)
		}
	}
}
