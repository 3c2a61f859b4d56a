resource "workload_marathon_json" "web" {
  count = var.size
  wait  = false
  json = jsonencode({
    id       = "/${var.name}-${count.index}"
    cpus     = 0.1
    mem      = 64
    env      = { MODE = var.edition, INDEX = tostring(count.index) }
    labels   = { team = "shop" }
    networks = [{ mode = "container/bridge" }]
    container = {
      docker       = { image = var.image }
      portMappings = [{ containerPort = 80 }]
    }
  })
}
