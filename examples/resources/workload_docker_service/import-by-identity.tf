import {
  to = workload_docker_service.web
  identity = {
    name      = "web"
    namespace = "shop"
  }
}
