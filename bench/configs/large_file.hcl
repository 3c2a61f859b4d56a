resource "workload_docker_container" "large" {
  name  = var.name
  image = var.image
  wait  = false

  file {
    path   = "/www/large.bin"
    source = "large.bin"
  }
}
