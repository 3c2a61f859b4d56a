list "workload_nomad_jobspec" "shop" {
  provider = workload

  config {
    namespace = "shop"
  }
}
