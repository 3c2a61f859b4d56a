resource "workload_marathon_app" "web" {
  name      = "web"
  namespace = "shop/eu"
  image     = "nginx:1.27"
  replicas  = 3
  env       = { MODE = "prod" }

  port {
    name      = "http"
    container = 80
  }
  resources {
    cpus   = 0.25
    memory = "128MiB"
  }
  health {
    http = "/"
  }
  rollout {
    parallelism = 1
  }
}

output "addresses" {
  value = workload_marathon_app.web.endpoints["http"]
}
