resource "workload_marathon_app" "web" {
  count  = var.size
  name   = "${var.name}-${count.index}"
  image  = var.image
  env    = { MODE = var.edition, INDEX = count.index }
  labels = { team = "shop" }

  replicas = 0

  port {
    container = 80
  }
  resources {
    memory = "64MiB"
  }
}
