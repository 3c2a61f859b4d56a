resource "workload_nomad_job" "web" {
  count  = var.size
  name   = "${var.name}-${count.index}"
  image  = var.image
  env    = { MODE = var.edition, INDEX = count.index }
  labels = { team = "shop" }
  wait   = false

  port {
    container = 80
  }
  resources {
    memory = "64MiB"
  }
}
