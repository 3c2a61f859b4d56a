import {
  to = workload_nomad_variable.web
  identity = {
    name      = "nomad/jobs/web"
    namespace = "shop"
  }
}
