resource "workload_docker_container" "web" {
  name  = var.name
  image = var.image
  env   = { MODE = "prod" }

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
  value = workload_docker_container.web.endpoints["http"]
}
