resource "workload_docker_network" "backend" {
  name = "backend"
  ipv6 = true

  ipam {
    subnet = "10.5.0.0/24"
  }
  ipam {
    subnet = "fd00:5::/64"
  }
}

resource "workload_docker_network" "mesh" {
  name       = "mesh"
  driver     = "overlay"
  attachable = true
}
