package clitest

import (
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
)

// Feature is the minor version in which both CLIs gained something.
type Feature int

const (
	// WriteOnly is an attribute that stays out of state.
	WriteOnly Feature = 11
	// ImportByIdentity is the identity argument of an import block.
	ImportByIdentity Feature = 12
)

// AtLeast reports whether the folder's CLI is new enough for the feature.
func (f *Folder) AtLeast(feature Feature) bool {
	f.t.Helper()
	var cli tfjson.VersionOutput
	f.unmarshal([]byte(f.Run("version", "-json")), &cli)
	var minor Feature
	if _, err := fmt.Sscanf(cli.Version, "1.%d", &minor); err != nil {
		f.t.Fatalf("reading the version %q: %v", cli.Version, err)
	}
	return minor >= feature
}
