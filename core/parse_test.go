package core_test

import (
	"strings"
	"testing"
	"time"

	"terraform-provider-workload/core"
)

func expectParses[In, Out comparable](t *testing.T, parse func(In) (Out, error), good map[In]Out, bad ...In) {
	t.Helper()
	for input, want := range good {
		if got, err := parse(input); err != nil || got != want {
			t.Errorf("%v: got %v, %v; want %v", input, got, err, want)
		}
	}
	for _, input := range bad {
		if got, err := parse(input); err == nil {
			t.Errorf("%v was accepted as %v", input, got)
		}
	}
}

func TestParseImage(t *testing.T) {
	digest := "sha256:" + strings.Repeat("ab", 32)
	expectParses(t, core.ParseImage, map[string]core.Image{
		"nginx": "nginx:latest", "docker.io/library/nginx:latest": "nginx:latest", "index.docker.io/shop/web:2": "shop/web:2",
		"localhost:5000/web": "localhost:5000/web:latest", "nginx@" + digest: core.Image("nginx@" + digest),
		digest: core.Image(digest), "0123456789ab": "0123456789ab",
	}, "", "NGINX", "nginx:", "nginx 1", "https://example.com/web")

	for pinned, want := range map[core.Image]core.Image{
		core.Image("nginx:1@" + digest): "nginx:1", "nginx:1": "nginx:1",
		core.Image("host:5000/web@" + digest): core.Image("host:5000/web@" + digest),
	} {
		if got := pinned.Unpinned(); got != want {
			t.Errorf("%s unpinned is %s, want %s", pinned, got, want)
		}
	}
}

func TestParseSize(t *testing.T) {
	expectParses(t, core.ParseSize, map[string]core.Size{
		"512m": 512 * core.MiB, "512MiB": 512 * core.MiB, "512 MB": 512 * core.MiB, "536870912": 512 * core.MiB, "1.5g": 1536 * core.MiB,
	}, "lots", "", "-1m", "1e30", "9999999p", "NaN", "Inf")
	for size, want := range map[core.Size]string{2 * core.GiB: "2GiB", 1536 * core.MiB: "1536MiB", 100_000_001: "100000001"} {
		if size.String() != want {
			t.Errorf("got %s, want %s", size, want)
		}
	}
}

func TestParseCPUs(t *testing.T) {
	expectParses(t, core.ParseCPUs, map[float64]core.CPUs{0.25: 250, 1.0 / 3: 333, 64: 64000, 0: 0}, 1000, 250, -1, 0.0001)
}

func TestDurations(t *testing.T) {
	expectParses(t, core.ParseDuration, map[string]time.Duration{"60s": time.Minute, "1m": time.Minute, "0": 0}, "30", "soon", "-1s", "", "99999h")
	for length, want := range map[time.Duration]string{time.Minute: "1m", time.Hour: "1h", 90 * time.Second: "1m30s", 70 * time.Minute: "1h10m", 0: "0s"} {
		if got := core.FormatDuration(length); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestParsePorts(t *testing.T) {
	expectParses(t, core.ParsePortRange, map[string]core.PortRange{"80": {80, 80}, "8000-8010": {8000, 8010}, "0": {}},
		"70000", "", "http", "-1", "90-80", "0-5", "80-", "80/tcp", "80.5")
	expectParses(t, core.ParsePortRef, map[string]core.PortRef{"80": {Number: 80}, "http": {Name: "http"}}, "70000", "0", "", "-1")
}

func TestImportIDs(t *testing.T) {
	for _, c := range []struct {
		abilities *core.Abilities
		text      string
		want      core.ID
	}{
		{container, "web", core.ID{Name: "web"}},
		{container, "web@shop", core.ID{Name: "web", Namespace: "shop"}},
		{job, "web", core.ID{Name: "web", Namespace: "default"}},
		{job, "a@b/c@default", core.ID{Name: "a@b/c", Namespace: "default"}},
		{job, "a?secret_env=B@default", core.ID{Name: "a?secret_env=B", Namespace: "default"}},
		{app, "web@shop/eu", core.ID{Name: "web", Namespace: "shop/eu"}},
	} {
		if got := c.abilities.ParseID(c.text); got != c.want || c.abilities.FormatID(got) != c.text {
			t.Errorf("%s: read as %+v and written as %s", c.text, got, c.abilities.FormatID(got))
		}
	}
}

func TestAddressesNeverShowAPassword(t *testing.T) {
	for _, text := range []string{"https://me:hunter2@host/marathon", "me:hunter2@host", "http://me:hun@ter/hunter2#@host", "ftp://me:hunter2@host", "http://me:%hunter2@host"} {
		_, address, err := core.ParseAddress("Marathon", text, "a test", "http", "https")
		if shown := address.Unreachable(err).Error(); strings.Contains(shown, "hunter2") {
			t.Errorf("%s is shown as: %s", text, shown)
		}
	}
	for _, text := range []string{"ssh://me@host:22", "http://host:8080/marathon", "unix:///run/user@1000/docker.sock"} {
		if redacted, hadPassword := core.RedactURL(text); hadPassword {
			t.Errorf("%s became %s", text, redacted)
		}
	}
}
