import {
  to = workload_nomad_acl_policy.web
  identity = {
    name = "web"
  }
}
