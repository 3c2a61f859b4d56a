resource "workload_docker_network" "mesh" {
  name   = var.name
  driver = "overlay"
}

resource "workload_docker_volume" "data" {
  name = var.name
}

resource "workload_docker_service" "web" {
  count = var.size
  name  = "${var.name}-${count.index}"
  image = var.image
  env   = { MODE = var.edition }

  network {
    name = workload_docker_network.mesh.name
  }
  mount {
    type   = "volume"
    source = workload_docker_volume.data.name
    target = "/data"
  }
}
