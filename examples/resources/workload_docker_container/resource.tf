resource "workload_docker_container" "web" {
  name      = "web"
  namespace = "shop"
  image     = "nginx:1.27"
  env       = { MODE = "prod" }

  port {
    name      = "http"
    container = 80
    host      = 8080
    host_ip   = "127.0.0.1"
  }
  resources {
    cpus   = 0.25
    memory = "128MiB"
  }
  health {
    http = "/"
  }
}

output "addresses" {
  value = workload_docker_container.web.endpoints["http"]
}
