import {
  to = workload_nomad_variable.web
  id = "nomad/jobs/web@shop"
}
