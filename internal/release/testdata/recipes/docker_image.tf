resource "workload_docker_image" "it" {
  name            = "${var.registry}/lab/web:2"
  keep_on_destroy = true
}
