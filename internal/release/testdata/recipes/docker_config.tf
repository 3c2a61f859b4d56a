resource "workload_docker_config" "it" {
  name   = var.name
  data   = "listen 80;"
  labels = { tier = "web" }
}
