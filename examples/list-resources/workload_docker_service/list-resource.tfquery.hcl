list "workload_docker_service" "shop" {
  provider = workload

  config {
    namespace = "shop"
  }
}
