import {
  to = workload_marathon_app.web
  identity = {
    name      = "web"
    namespace = "shop/eu"
  }
}
