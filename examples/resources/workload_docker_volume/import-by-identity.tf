import {
  to = workload_docker_volume.data
  identity = {
    name = "data"
  }
}
