package conformance

import "fmt"

func dataSourceReadsAForeignWorkload(f *fixture) {
	f.createForeign()
	proxy := f.connectThroughProxy()
	f.Write(fmt.Sprintf("data %q %q {\n  name = %s\n}\n", f.traits.ResourceType, label, quote(f.id.Name)))
	f.Apply()
	f.expectOnlyReads(proxy)
	read := f.state()
	expect(f, "id", read.ID, f.importID())
	expect(f, "replicas", fmt.Sprint(read.Attributes["replicas"]), "1")
	f.expectMentions(fmt.Sprint(read.Attributes["image"]), f.image("web:1"))
}
