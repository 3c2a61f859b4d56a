import {
  to = workload_nomad_jobspec.web
  identity = {
    name      = "web"
    namespace = "shop"
  }
}
