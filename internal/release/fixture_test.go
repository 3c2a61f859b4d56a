package release_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// A fixture is a folder, testdata/releases/VERSION/RECIPE, with these files.
const (
	configFile = "main.tf"
	stateFile  = "state.json"
	// labelsFile is there only for a workload.
	labelsFile = "labels.json"
)

// The values of a recipe's variables when it was recorded.
const (
	recordedName     = "fixture"
	recordedRegistry = "127.0.0.1:5000"
)

// fixturesWith returns the folders, of every release, that have the file.
func fixturesWith(t *testing.T, file string) (folders []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata/releases/*/*", file))
	if clitest.Must(t, err); len(paths) == 0 {
		t.Fatalf("no fixture has %s: run make fixtures", file)
	}
	for _, path := range paths {
		folders = append(folders, filepath.Dir(path))
	}
	return folders
}

// folderFor returns a folder that declares the variables of recipes.
func folderFor(t *testing.T, name, registry string) *clitest.Folder {
	t.Helper()
	f := clitest.New(t, clitest.Terraform)
	f.WriteFile("variables.tf", fmt.Sprintf("variable \"name\" { default = %q }\nvariable \"registry\" { default = %q }\n", name, registry))
	return f
}

// stored is the one resource of a fixture's state.
type stored struct {
	Type       string
	Attributes map[string]any
	Private    []byte
}

func storedIn(t *testing.T, state []byte) stored {
	t.Helper()
	resources := decode[struct {
		Resources []struct {
			Type      string
			Instances []stored
		}
	}](t, state).Resources
	if len(resources) != 1 || len(resources[0].Instances) != 1 {
		t.Fatalf("want one resource in:\n%s", state)
	}
	resource := resources[0].Instances[0]
	resource.Type = resources[0].Type
	return resource
}
