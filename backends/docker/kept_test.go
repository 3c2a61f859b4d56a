package docker_test

import "testing"

func TestWhatIsKeptOnDestroyIsNotReplacedUnderItsOwnName(t *testing.T) {
	f := newObjectFixture(t, "network")
	declare := func(name, labels, mode string) {
		f.declare(hclResource("network", "it", assign("name", name), "keep_on_destroy = true", "labels = "+labels),
			hclResource("service", "it", assign("name", name), "keep_on_destroy = true", "wait = false", `image = "LAB/web:1"`, assign("mode", mode)))
	}
	declare("NAME", "{}", "replicated")
	f.Apply()
	declare("NAME", "{ a = 1 }", "global")
	f.expectAllMentioned(f.RunFails("plan"), "network has to be destroyed", "service has to be destroyed", "keep_on_destroy = false")
	declare("NAME-new", "{ a = 1 }", "global")
	f.expectMentions(f.Run("plan"), "2 to add")
}
