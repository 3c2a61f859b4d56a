import {
  to = workload_docker_network.backend
  identity = {
    name = "backend"
  }
}
