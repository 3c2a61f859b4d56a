list "workload_marathon_app" "shop" {
  provider = workload

  config {
    namespace = "shop/*"
  }
}
