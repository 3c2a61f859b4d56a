import {
  to = workload_nomad_jobspec.web
  id = "web@shop"
}
