import {
  to = workload_marathon_json.web
  identity = {
    name      = "web"
    namespace = "shop/eu"
  }
}
