list "workload_docker_container" "shop" {
  provider = workload

  config {
    labels = { "com.docker.compose.project" = "shop" }
  }
}
