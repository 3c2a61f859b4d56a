data "workload_docker_service" "web" {
  name      = "web"
  namespace = "shop"
}

output "endpoints" {
  value = data.workload_docker_service.web.endpoints
}
