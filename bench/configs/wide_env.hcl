resource "workload_docker_container" "wide" {
  name     = var.name
  image    = var.image
  replicas = 0
  env      = { for i in range(var.size) : "NAME_${i}" => "${var.edition} ${i}" }
}
