import {
  to = workload_nomad_job.web
  identity = {
    name      = "web"
    namespace = "shop"
  }
}
