package nomad

import (
	"regexp"
	"slices"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// injectedConstraints matches "ATTRIBUTE OPERAND VALUE" of those that the server adds to a group or a task for the features that it uses.
const injectedConstraints = `\$\{attr\.(` +
	`os\.signals\} set_contains .*|` +
	`nomad\.service_discovery\} = true|` +
	`nomad\.version\} semver >= 1\.(4\.0|6\.3-dev|7\.0-a|8\.0-dev)|` +
	`nomad\.bridge\.hairpin_mode\} .*|` +
	`plugins\.cni\.version\.[\w-]+\} semver >= (0\.4\.0|1\.4\.2)|` +
	`plugins\.secrets\.[\w.-]+\} is_set.*|` +
	`vault\.([\w-]+\.)?version\} (semver|version) >= (0\.6\.1|1\.11\.0)|` +
	`consul\.([\w-]+\.)?(version\} semver >= 1\.([78]\.0(-beta1)?|11\.2)|(grpc|dns\.port)\} > 0))`

var injected = regexp.MustCompile("^" + injectedConstraints + "$")

func isInjected(c *api.Constraint) bool {
	return injected.MatchString(c.LTarget + " " + c.Operand + " " + c.RTarget)
}

// dropIdentityConstraints removes what the server adds to a group with an identity on every write, even if it is already there.
func dropIdentityConstraints(job core.Tree) {
	for _, group := range groupsOf(job) {
		if constraints, present := group["Constraints"].([]any); present {
			group["Constraints"] = slices.DeleteFunc(constraints, func(element any) bool {
				c, _ := element.(core.Tree)
				return c["LTarget"] == "${attr.nomad.version}" && c["Operand"] == "semver" && c["RTarget"] == ">= 1.7.0-a"
			})
		}
	}
}
