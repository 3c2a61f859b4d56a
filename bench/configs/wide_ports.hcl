resource "workload_docker_container" "wide" {
  name     = var.name
  image    = var.image
  replicas = 0

  dynamic "port" {
    for_each = range(var.size)
    content {
      container = 10000 + 2 * port.value
      host      = 40000 + 2 * port.value
    }
  }
}
