package clitest

import "encoding/json"

// StateFile holds the folder's state.
const StateFile = "terraform.tfstate"

// Resource is a workload's record in the state.
type Resource struct {
	ID        string
	Revision  string
	Endpoints map[string][]string

	Tainted    bool           `json:"-"`
	Attributes map[string]any `json:"-"`
}

// State returns the resource at TYPE.NAME, or nil if the state has none. It reads
// the file, as `show -json` would start the provider once more.
func (f *Folder) State(address string) *Resource {
	f.t.Helper()
	var state struct {
		Resources []struct {
			Type, Name string
			Instances  []struct {
				Status     string
				Attributes json.RawMessage
			}
		}
	}
	if text := f.ReadFile(StateFile); text != "" {
		f.unmarshal([]byte(text), &state)
	}
	for _, stored := range state.Resources {
		if stored.Type+"."+stored.Name == address && len(stored.Instances) > 0 {
			instance := stored.Instances[0]
			resource := &Resource{Tainted: instance.Status == "tainted"}
			f.unmarshal(instance.Attributes, resource)
			f.unmarshal(instance.Attributes, &resource.Attributes)
			return resource
		}
	}
	return nil
}

func (f *Folder) unmarshal(text []byte, into any) {
	f.t.Helper()
	if err := json.Unmarshal(text, into); err != nil {
		f.t.Fatalf("%v in:\n%s", err, text)
	}
}
