resource "workload_docker_container" "it" {
  namespace = "shop"
  name      = var.name
  image     = "${var.registry}/lab/web:1"
  env       = { MODE = "prod" }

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
  file {
    path    = "/etc/greeting"
    content = "Hello"
  }
  file {
    path           = "/etc/key"
    secret_content = "not-a-real-key"
    permissions    = "0400"
  }
}
