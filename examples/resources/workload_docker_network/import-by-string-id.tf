import {
  to = workload_docker_network.backend
  id = "backend"
}
