resource "docker_image" "web" {
  name         = "${var.registry}/lab/web:1"
  keep_locally = true
}

resource "docker_network" "picked" {
  name = "${var.name}-picked"
}

resource "docker_network" "chosen" {
  name     = "${var.name}-chosen"
  internal = true
  ipam_config {
    subnet   = "${var.subnet}.0/24"
    ip_range = "${var.subnet}.128/25"
  }
  labels {
    label = "tier"
    value = "back"
  }
}

resource "docker_volume" "data" {
  name = var.name
  labels {
    label = "tier"
    value = "back"
  }
}

resource "docker_container" "web" {
  name        = "${var.name}-web"
  image       = docker_image.web.image_id
  env         = ["EDITION=1", "PASSWORD=${var.password}", "TOKEN=${var.password}-token"]
  command     = ["sh", "-c", "exec httpd -f -h /www # ${var.password}"]
  memory      = 64
  memory_swap = 128
  stop_signal = "SIGKILL"
  log_opts    = { max-size = "1m" }
  ports {
    internal = 80
  }
  labels {
    label = "auth"
    value = var.password
  }
  host {
    host = "db"
    ip   = "10.1.2.3"
  }
  capabilities {
    add = ["NET_ADMIN"]
  }
  healthcheck {
    test     = ["CMD", "true"]
    interval = "1s"
    retries  = 60
  }
  networks_advanced {
    name    = docker_network.picked.id
    aliases = ["front"]
  }
  networks_advanced {
    name         = docker_network.chosen.name
    ipv4_address = "${var.subnet}.10"
  }
  volumes {
    volume_name    = docker_volume.data.name
    container_path = "/data"
  }
  mounts {
    type   = "tmpfs"
    target = "/scratch"
  }
  upload {
    file       = "/bin/hello"
    content    = "echo hello"
    executable = true
  }
  upload {
    file           = "/etc/bytes"
    content_base64 = "AP8A"
  }
  upload {
    file   = "/etc/copied"
    source = "variables.tf"
  }
  upload {
    file    = "/etc/key"
    content = var.password
  }
  upload {
    file    = "/etc/token"
    content = "${var.password}-token"
  }
}

resource "docker_container" "stopped" {
  name     = "${var.name}-stopped"
  image    = docker_image.web.image_id
  start    = false
  must_run = false
}

resource "docker_container" "once" {
  name     = "${var.name}-once"
  image    = docker_image.web.image_id
  command  = ["true"]
  attach   = true
  must_run = false
}
