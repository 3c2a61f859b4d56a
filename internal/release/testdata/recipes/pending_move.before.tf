resource "workload_docker_container" "it" {
  name  = "${var.name}-move"
  image = "${var.registry}/lab/web:1"

  secret_env_wo         = { TOKEN = "not-a-real-token" }
  secret_env_wo_version = "1"
}
