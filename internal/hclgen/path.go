package hclgen

import (
	"strconv"
	"strings"

	"terraform-provider-workload/core"
)

// Path is a place in a resource: "image", "resources.memory", "mount.0.source", "command.2" or
// "env.KEY". The empty Path is the resource itself.
type Path string

// Child returns the attribute, block or map entry of that name.
func (p Path) Child(name string) Path { return Path(core.Field(p).Child(name)) }

// Index returns the element of a list, or one of the repeated blocks.
func (p Path) Index(i int) Path { return p.Child(strconv.Itoa(i)) }

func (p Path) parent() Path { return p[:max(0, strings.LastIndex(string(p), "."))] }
