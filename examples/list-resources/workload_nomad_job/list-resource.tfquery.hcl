list "workload_nomad_job" "shop" {
  provider = workload

  config {
    namespace = "shop"
    name      = "api-*"
  }
}
