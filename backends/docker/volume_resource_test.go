package docker_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestAVolumeLosesItsDataOnlyWhenAllowed(t *testing.T) {
	f := newObjectFixture(t, "volume")
	declare := func(lines ...string) { f.declare(hclResource("volume", "it", append(lines, `name = "NAME"`)...)) }
	held := func() string { return f.docker("volume", "inspect", f.name, "--format", "{{.Labels}} {{.Options}}") }
	const options = `options = { type = "tmpfs", device = "tmpfs" }`

	declare(`labels = { a = "1" }`, options)
	f.docker("volume", "create", f.name)
	f.expectAllMentioned(f.ApplyFails(), "already exists", `id = "NAME"`)
	f.docker("volume", "rm", f.name)
	f.Apply()
	f.expect("volume", held(), "map[a:1] map[device:tmpfs type:tmpfs]")
	f.expect("mountpoint", f.stored(f.address(), "mountpoint"), f.docker("volume", "inspect", f.name, "--format", "{{.Mountpoint}}"))

	declare(`labels = { a = "2" }`, options)
	f.expectAllMentioned(f.RunFails("plan"), "Invalid labels", "erase its data", "allow_data_loss = true")
	declare("allow_data_loss = true")
	f.Apply()
	f.expect("bare volume", held(), "map[] map[]")

	f.docker("volume", "rm", f.name)
	declare("keep_on_destroy = true")
	f.expectMentions(f.Apply(), "1 added, 0 changed, 0 destroyed")
	f.Destroy()
	f.expect("kept volume", held(), "map[] map[]")
}

func TestADriftedVolumeIsNotErasedButCanBeDestroyed(t *testing.T) {
	f := newObjectFixture(t, "volume")
	f.declare(hclResource("volume", "it", `name = "NAME"`))
	f.Apply()
	f.docker("volume", "rm", f.name)
	f.docker("volume", "create", "--label", "by=hand", f.name)
	f.expectMentions(f.RunFails("plan"), "erase its data")

	// A proxy's 404 is not the engine's word that the volume is gone.
	f.connect(assign("host", newEngineProxy(f, func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/volumes/") {
			http.NotFound(w, r)
		}
		return strings.Contains(r.URL.Path, "/volumes/")
	}).host))
	f.expectMentions(f.RunFails("plan"), "Cannot read Docker volume")
	f.connect()
	f.Apply("-destroy", "-refresh=false")
	f.expectNoneLeft("volume")
}
