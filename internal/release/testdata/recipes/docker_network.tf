resource "workload_docker_network" "it" {
  name = var.name

  ipam {
    subnet = "10.213.7.0/24"
  }
}
