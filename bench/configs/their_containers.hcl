resource "docker_container" "web" {
  count   = var.size
  name    = "${var.name}-${count.index}"
  image   = var.image
  env     = ["MODE=${var.edition}", "INDEX=${count.index}"]
  memory  = 64
  restart = "unless-stopped"

  labels {
    label = "team"
    value = "shop"
  }
  ports {
    internal = 80
  }
  # The engine fills it in, which would be a change in every plan.
  lifecycle {
    ignore_changes = [memory_swap]
  }
}
