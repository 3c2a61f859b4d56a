data "workload_docker_container" "web" {
  count = var.size
  name  = "${var.name}-${count.index}"
}
