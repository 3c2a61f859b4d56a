import {
  to = workload_docker_volume.data
  id = "data"
}
