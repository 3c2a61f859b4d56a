import {
  to = workload_docker_container.web
  identity = {
    name      = "web"
    namespace = "shop"
  }
}
