removed {
  from = docker_image.web
  lifecycle { destroy = false }
}

resource "workload_docker_network" "mesh" {
  name   = var.name
  driver = "overlay"
}

resource "workload_docker_secret" "key" {
  name = "${var.name}-key"
  data = var.password
}

resource "workload_docker_config" "site" {
  name = "${var.name}-site"
  data = "edition ${var.edition}"
}

resource "workload_docker_config" "private" {
  name            = "${var.name}-private"
  data_wo         = var.password
  data_wo_version = 1
}

resource "workload_docker_service" "web" {
  name       = "${var.name}-web"
  image      = "${var.registry}/lab/web:1"
  env        = { EDITION = var.edition }
  secret_env = { PASSWORD = var.password }
  hosts      = { db = "10.1.2.3" }
  replicas   = 2
  resources { memory = "64MiB" }
  stop { signal = "SIGKILL" }
  restart { condition = "on-failure" }
  rollout {
    parallelism      = 2
    min_healthy_time = "1s"
  }
  health {
    command  = ["true"]
    interval = "1s"
    retries  = 60
  }
  mount {
    type   = "tmpfs"
    target = "/scratch"
  }
  constraint {
    attribute = "node.role"
    value     = "manager"
  }
  network { name = workload_docker_network.mesh.name }
  port {
    container = 80
    mode      = "host"
  }
  swarm {
    secret {
      name   = workload_docker_secret.key.name
      target = "/run/secrets/key"
    }
    config {
      name   = workload_docker_config.site.name
      target = "/etc/site"
    }
  }
}

resource "workload_docker_service" "plain" {
  name  = "${var.name}-plain"
  image = "${var.registry}/lab/web:1"
}
