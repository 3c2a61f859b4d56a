package docker_test

import (
	"fmt"
	"testing"
)

func TestAnIgnoredListOfFilesKeepsEachWriteOnlyContentAtItsPath(t *testing.T) {
	f := newContainer(t)
	file := func(name string) string {
		return fmt.Sprintf("file {\npath = \"/%s\"\nsecret_content_wo = \"%[1]s-content \"\nsecret_content_wo_version = 1\n}", name)
	}
	const ignoring = "lifecycle { ignore_changes = [file] }"
	f.configure(f.image("web:1"), file("a"), file("b"), ignoring)
	f.Apply()
	f.configure(f.image("web:2"), file("c"), file("b"), file("a"), ignoring)
	f.Apply()
	f.expect("the files", f.inside("cat /a /b; test -e /c || echo $FROM_IMAGE"), "a-content b-content 2")
}
