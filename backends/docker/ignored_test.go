package docker_test

import (
	"fmt"
	"os"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestAnIgnoredListOfFilesKeepsEachWriteOnlyContentAtItsPath(t *testing.T) {
	f := newContainer(t)
	file := func(name, content string) string {
		return fmt.Sprintf("file {\npath = \"/%s\"\nsecret_content_wo = \"%[1]s-%s \"\nsecret_content_wo_version = 1\n}", name, content)
	}
	const ignoring = "lifecycle { ignore_changes = [file] }"
	first := file("a", "old") + "\n" + file("b", "old") + "\n" + file("dropped", "old")
	f.configure(f.image("web:1"), first, ignoring)
	f.Apply()
	// After an update that was not undone, every secret is sent again.
	f.configure(f.image("web:1"), first, ignoring, `shell = "exit 1"`, "rollout {\nrollback = false\nmin_healthy_time = \"10m\"\n}")
	f.ApplyFails()
	f.configure(f.image("web:1"), file("added", "new"), file("b", "new"), file("a", "new"), ignoring)
	f.Apply()
	f.expect("the files", f.inside("cat /a /b /dropped; test -e /added || echo only"), "a-new b-new dropped-old only")
}

func TestAnIgnoredSourceFileKeepsItsContentWhenEditedOrGone(t *testing.T) {
	f := newContainer(t)
	const files = "file {\npath = \"/edited\"\nsource = \"edited\"\n}\nfile {\npath = \"/gone\"\nsource = \"gone\"\n}\nlifecycle { ignore_changes = [file] }"
	f.WriteFile("edited", "first ")
	f.WriteFile("gone", "second ")
	f.configure(f.image("web:1"), files)
	f.Apply()

	f.WriteFile("edited", "ignored ")
	clitest.Must(t, os.Remove(f.Path("gone")))
	f.configure(f.image("web:2"), files)
	f.Apply()
	f.expect("the files", f.inside("cat /edited /gone; echo $FROM_IMAGE"), "first second 2")

	// Once the container has lost those bytes too, nothing has them.
	f.configure(f.image("web:1"), files)
	f.Run("plan", "-out=saved")
	f.inside("echo edited > /gone")
	f.expectMentions(f.ApplyFails("saved"), "/gone has to be written, and its content is not at hand")
}
