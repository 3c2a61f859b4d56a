data "workload_docker_container" "web" {
  name      = "web"
  namespace = "shop"
}

output "endpoints" {
  value = data.workload_docker_container.web.endpoints
}
