resource "workload_marathon_app" "web" {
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
    cpus   = 0.0625
    memory = "64MiB"
  }
}
