import {
  to = workload_docker_container.web
  id = "web@shop"
}
