resource "docker_image" "web" {
  name         = var.image
  keep_locally = true
}

resource "docker_network" "web" {
  name = var.name
}

resource "docker_volume" "web" {
  name = var.name
}

resource "docker_container" "web" {
  name    = var.name
  image   = docker_image.web.image_id
  restart = "always"
  env     = ["MODE=prod", "API_KEY=${var.api_key}"]

  ports {
    internal = 80
    ip       = "127.0.0.1"
  }
  networks_advanced {
    name    = docker_network.web.name
    aliases = ["web"]
  }
  volumes {
    volume_name    = docker_volume.web.name
    container_path = "/data"
  }
  upload {
    file    = "/etc/motd"
    content = "Welcome"
  }
}
