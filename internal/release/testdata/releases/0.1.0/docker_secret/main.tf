resource "workload_docker_secret" "it" {
  name            = var.name
  data_wo         = "not-a-real-password"
  data_wo_version = 1
}
