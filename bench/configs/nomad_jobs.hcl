variable "replicas" { default = 1 }

resource "workload_nomad_job" "web" {
  count  = var.size
  name   = "${var.name}-${count.index}"
  image  = var.image
  env    = { MODE = var.edition, INDEX = count.index }
  labels = { team = "shop" }
  wait   = false

  replicas = var.replicas

  port {
    container = 80
  }
  resources {
    memory = "64MiB"
  }
}
