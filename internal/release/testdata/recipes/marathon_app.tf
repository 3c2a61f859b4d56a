resource "workload_marathon_app" "it" {
  name  = var.name
  image = "${var.registry}/lab/web:1"
  env   = { MODE = "prod" }

  labels                = { tier = "web" }
  triggers              = { release = "1" }
  secret_env            = { PASSWORD = "not-a-real-password" }
  secret_env_wo         = { TOKEN = "not-a-real-token" }
  secret_env_wo_version = "1"

  resources {
    cpus   = 0.1
    memory = "64MiB"
  }
  health {
    http     = "/"
    interval = "1s"
    retries  = 60
  }
  port {
    name      = "http"
    container = 80
  }
  rollout {
    parallelism = 1
  }
  marathon {
    service_ports = { http = 10080 }
  }
}
