resource "workload_docker_volume" "it" {
  name   = var.name
  labels = { tier = "data" }
}
