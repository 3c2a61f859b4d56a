list "workload_marathon_json" "shop" {
  provider = workload

  config {
    namespace = "shop/*"
  }
}
