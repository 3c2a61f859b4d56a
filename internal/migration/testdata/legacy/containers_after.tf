removed {
  from = docker_image.web
  lifecycle { destroy = false }
}

resource "workload_docker_network" "picked" {
  name = "${var.name}-picked"
}

resource "workload_docker_network" "chosen" {
  name     = "${var.name}-chosen"
  internal = true
  labels   = { tier = "back" }
  ipam {
    subnet   = "${var.subnet}.0/24"
    ip_range = "${var.subnet}.128/25"
  }
}

resource "workload_docker_volume" "data" {
  name   = var.name
  labels = { tier = "back" }
}

resource "workload_docker_container" "web" {
  name                  = "${var.name}-web"
  image                 = "${var.registry}/lab/web:1"
  env                   = { EDITION = var.edition }
  secret_env            = { PASSWORD = var.password }
  secret_env_wo         = { TOKEN = "${var.password}-token" }
  secret_env_wo_version = 1
  command               = ["sh", "-c", "exec httpd -f -h /www # ${var.password}"]
  labels                = { auth = var.password }
  hosts                 = { db = "10.1.2.3" }
  resources { memory = "64MiB" }
  stop { signal = "SIGKILL" }
  logging { options = { max-size = "1m" } }
  security { cap_add = ["NET_ADMIN"] }
  port {
    name      = "http"
    container = 80
    host_ip   = "0.0.0.0"
  }
  health {
    command  = ["true"]
    interval = "1s"
    retries  = 60
  }
  network {
    name    = workload_docker_network.picked.name
    aliases = ["front"]
  }
  network {
    name         = workload_docker_network.chosen.name
    ipv4_address = "${var.subnet}.10"
  }
  mount {
    source = workload_docker_volume.data.name
    target = "/data"
  }
  mount {
    type   = "tmpfs"
    target = "/scratch"
  }
  file {
    path        = "/bin/hello"
    content     = "echo hello"
    permissions = "0744"
  }
  file {
    path           = "/etc/bytes"
    content_base64 = "AP8A"
  }
  file {
    path   = "/etc/copied"
    source = "variables.tf"
  }
  file {
    path           = "/etc/key"
    secret_content = var.password
    permissions    = "0644"
  }
  file {
    path                      = "/etc/token"
    secret_content_wo         = "${var.password}-token"
    secret_content_wo_version = 1
    permissions               = "0644"
  }
}

resource "workload_docker_container" "stopped" {
  name     = "${var.name}-stopped"
  image    = "${var.registry}/lab/web:1"
  replicas = 0
  restart { condition = "never" }
}

resource "workload_docker_container" "once" {
  name    = "${var.name}-once"
  image   = "${var.registry}/lab/web:1"
  command = ["true"]
  mode    = "job"
}
