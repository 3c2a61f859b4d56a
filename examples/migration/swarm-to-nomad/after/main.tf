moved {
  from = workload_docker_service.web
  to   = workload_nomad_job.web
}

# Nomad has no routing mesh, so the port has no mode.
resource "workload_nomad_job" "web" {
  name  = var.name
  image = var.image
  env   = { MODE = "prod" }

  replicas = 2

  port {
    name      = "http"
    container = 80
  }
  resources {
    cpus   = 0.1
    memory = "64MiB"
  }
  health {
    http         = "/"
    interval     = "2s"
    timeout      = "30s"
    start_period = "2m"
  }
}

output "addresses" {
  value = workload_nomad_job.web.endpoints["http"]
}
