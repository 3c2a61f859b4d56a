resource "workload_nomad_job" "web" {
  name  = var.name
  image = var.image

  port {
    container = 80
  }
}
