resource "workload_docker_service" "web" {
  name      = "web"
  namespace = "shop"
  image     = "nginx:1.27"
  replicas  = 3
  env       = { MODE = "prod" }

  port {
    name      = "http"
    container = 80
    host      = 8080
  }
  resources {
    cpus   = 0.25
    memory = "128MiB"
  }
  health {
    http = "/"
  }
  file {
    path    = "/usr/share/nginx/html/index.html"
    content = "Open for business"
  }
  constraint {
    attribute = "node.platform.os"
    value     = "linux"
  }
  swarm {
    spread = ["node.labels.zone"]
    update {
      delay = "10s"
    }
  }
  rollout {
    order            = "start-first"
    min_healthy_time = "5s"
  }
}

output "addresses" {
  value = workload_docker_service.web.endpoints["http"]
}
