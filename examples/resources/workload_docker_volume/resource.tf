resource "workload_docker_volume" "data" {
  name            = "data"
  keep_on_destroy = true
}
