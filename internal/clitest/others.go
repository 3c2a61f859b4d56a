package clitest

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"testing"
)

// Provider is a release of another provider.
type Provider struct{ Source, Version, Binary string }

// Kreuzwerker returns the lab's kreuzwerker/docker 4.2.0 or 3.0.2.
func Kreuzwerker(t testing.TB, version string) Provider {
	t.Helper()
	return Provider{"kreuzwerker/docker", version, fromLab(t, "LAB_KREUZWERKER_"+version[:1])}
}

// Offer lets the next init install another provider. A short source means another registry in each CLI, so it is filed under both.
func (f *Folder) Offer(p Provider) {
	f.t.Helper()
	others := f.t.TempDir()
	for _, host := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		folder := filepath.Join(others, host, p.Source, p.Version, runtime.GOOS+"_"+runtime.GOARCH)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			f.t.Fatal(err)
		}
		if err := os.Symlink(p.Binary, filepath.Join(folder, "terraform-provider-"+path.Base(p.Source)+"_v"+p.Version)); err != nil {
			f.t.Fatal(err)
		}
	}
	own, _ := mirror() // New has checked it.
	f.installFrom(own, others)
}
