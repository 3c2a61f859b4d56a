moved {
  from = workload_marathon_app.web
  to   = workload_nomad_job.web
}

# With replicas unset, the job starts with as many instances as the app has at that moment.
resource "workload_nomad_job" "web" {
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
  value = workload_nomad_job.web.endpoints["http"]
}
