package docker_test

import "testing"

func TestBorrowedVolumesFollowTheLenderAndAreNeverErased(t *testing.T) {
	f := newContainer(t)
	lender := f.name + "-lender"
	lend := func(content string) (volume string) {
		f.docker("run", "--name", lender, f.image("data:1"), "sh", "-c", "echo "+content+" >/data/owner")
		volume = f.docker("inspect", "--format", "{{(index .Mounts 0).Name}}", lender)
		t.Cleanup(func() { f.docker("volume", "rm", volume) })
		return volume
	}
	borrowing := subBlock("docker", `volumes_from = ["`+lender+`"]`, "remove_volumes = true")
	f.configure(f.image("data:1"))
	f.Apply()
	f.configure(f.image("data:2"))
	f.Apply()

	lend("first")
	f.configure(f.image("data:2"), borrowing)
	f.Apply()
	f.expect("the volume in place of its own", f.inside("cat /data/owner"), "first")

	f.docker("rm", lender)
	volume := lend("second")
	f.configure(f.image("data:1"), borrowing)
	f.Apply()
	f.expect("the volume of the lender's successor", f.inside("cat /data/owner"), "second")
	f.ExpectEmptyPlan()

	f.docker("rm", lender)
	f.Destroy()
	f.expect("the volume of a lender that is gone", f.docker("run", "--rm", "-v", volume+":/kept", f.image("web:1"), "cat", "/kept/owner"), "second")
}
