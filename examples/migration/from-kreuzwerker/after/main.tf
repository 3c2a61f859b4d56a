# Apply ../before, copy these files over it, and run init and apply. The container keeps running.

resource "workload_docker_network" "web" {
  name = var.name
}

resource "workload_docker_volume" "web" {
  name = var.name
}

resource "workload_docker_container" "web" {
  name       = var.name
  image      = var.image
  env        = { MODE = "prod" }
  secret_env = { API_KEY = var.api_key }

  restart {
    condition = "always"
  }
  port {
    container = 80
    host_ip   = "127.0.0.1"
  }
  network {
    name    = workload_docker_network.web.name
    aliases = ["web"]
  }
  mount {
    source = workload_docker_volume.web.name
    target = "/data"
  }
  file {
    path    = "/etc/motd"
    content = "Welcome"
  }
}

moved {
  from = docker_network.web
  to   = workload_docker_network.web
}

moved {
  from = docker_volume.web
  to   = workload_docker_volume.web
}

moved {
  from = docker_container.web
  to   = workload_docker_container.web
}

# A container pulls its own image.
removed {
  from = docker_image.web
  lifecycle {
    destroy = false
  }
}
