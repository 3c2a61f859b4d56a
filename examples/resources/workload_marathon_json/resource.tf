# An app. A file works as well: json = file("web.json")
resource "workload_marathon_json" "web" {
  json = jsonencode({
    id        = "/shop/eu/web"
    instances = 2
    cpus      = 0.25
    networks  = [{ mode = "container/bridge" }]
    container = {
      docker       = { image = "nginx:1.27" }
      portMappings = [{ name = "http", containerPort = 80 }]
    }
    healthChecks = [{ protocol = "MESOS_HTTP", path = "/" }]
  })
}

# A pod. Without scaling.instances it starts one instance, and leaves the count to whoever scales it.
resource "workload_marathon_json" "clock" {
  json = jsonencode({
    id       = "/shop/eu/clock"
    networks = [{ mode = "host" }]
    containers = [{
      name      = "tick"
      resources = { cpus = 0.1, mem = 32 }
      exec      = { command = { shell = "while date; do sleep 1; done" } }
    }]
  })
}
