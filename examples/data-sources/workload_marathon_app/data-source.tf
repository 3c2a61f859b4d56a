data "workload_marathon_app" "web" {
  name      = "web"
  namespace = "shop"
}

output "endpoints" {
  value = data.workload_marathon_app.web.endpoints
}
