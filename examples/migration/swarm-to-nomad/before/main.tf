resource "workload_docker_service" "web" {
  name  = var.name
  image = var.image
  env   = { MODE = "prod" }

  replicas = 2

  port {
    name      = "http"
    container = 80
    mode      = "host"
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
  value = workload_docker_service.web.endpoints["http"]
}
