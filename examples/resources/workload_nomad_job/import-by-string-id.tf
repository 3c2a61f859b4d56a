import {
  to = workload_nomad_job.web
  id = "web@shop"
}
