resource "docker_image" "web" {
  name         = "${var.registry}/lab/web:1"
  keep_locally = true
}

resource "docker_network" "mesh" {
  name   = var.name
  driver = "overlay"
}

resource "docker_secret" "key" {
  name = "${var.name}-key"
  data = base64encode(var.password)
}

resource "docker_config" "site" {
  name = "${var.name}-site"
  data = base64encode("edition 1")
}

resource "docker_config" "private" {
  name = "${var.name}-private"
  data = base64encode(var.password)
}

resource "docker_service" "web" {
  name = "${var.name}-web"
  task_spec {
    container_spec {
      image       = docker_image.web.repo_digest
      env         = { EDITION = "1", PASSWORD = var.password }
      stop_signal = "SIGKILL"
      healthcheck {
        test     = ["CMD", "true"]
        interval = "1s"
        retries  = 60
      }
      mounts {
        type   = "tmpfs"
        target = "/scratch"
      }
      hosts {
        host = "db"
        ip   = "10.1.2.3"
      }
      secrets {
        secret_id   = docker_secret.key.id
        secret_name = docker_secret.key.name
        file_name   = "/run/secrets/key"
      }
      configs {
        config_id   = docker_config.site.id
        config_name = docker_config.site.name
        file_name   = "/etc/site"
      }
    }
    networks_advanced {
      name = docker_network.mesh.id
    }
    restart_policy {
      condition = "on-failure"
    }
    placement {
      constraints = ["node.role==manager"]
    }
    resources {
      limits { memory_bytes = 67108864 }
    }
  }
  mode {
    replicated { replicas = 2 }
  }
  update_config {
    parallelism = 2
  }
  endpoint_spec {
    ports {
      target_port  = 80
      publish_mode = "host"
    }
  }
}

resource "docker_service" "plain" {
  name = "${var.name}-plain"
  task_spec {
    container_spec {
      image = docker_image.web.name
    }
  }
}
