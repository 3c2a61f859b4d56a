import {
  to = workload_docker_service.web
  id = "web@shop"
}
