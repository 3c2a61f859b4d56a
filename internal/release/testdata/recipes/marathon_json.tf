resource "workload_marathon_json" "it" {
  json = jsonencode({
    id       = "/shop/${var.name}"
    cpus     = 0.25
    networks = [{ mode = "container/bridge" }]
    container = {
      docker       = { image = "${var.registry}/lab/web:1" }
      portMappings = [{ name = "http", containerPort = 80 }]
    }
  })
}
