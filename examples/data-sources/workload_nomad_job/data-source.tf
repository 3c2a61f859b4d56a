data "workload_nomad_job" "web" {
  name      = "web"
  namespace = "shop"
}

output "endpoints" {
  value = data.workload_nomad_job.web.endpoints
}
