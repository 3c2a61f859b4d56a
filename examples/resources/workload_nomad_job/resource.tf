resource "workload_nomad_job" "web" {
  name      = "web"
  namespace = "shop" # must exist already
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
  restart {
    attempts = 3
    delay    = "5s"
  }
}

output "addresses" {
  value = workload_nomad_job.web.endpoints["http"]
}
