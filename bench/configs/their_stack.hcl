resource "docker_network" "mesh" {
  name   = var.name
  driver = "overlay"
}

resource "docker_volume" "data" {
  name = var.name
}

resource "docker_service" "web" {
  count = var.size
  name  = "${var.name}-${count.index}"

  task_spec {
    container_spec {
      image = var.image
      env   = { MODE = var.edition }

      mounts {
        type   = "volume"
        source = docker_volume.data.name
        target = "/data"
      }
    }
    networks_advanced {
      id = docker_network.mesh.id
    }
  }
  # Without it, apply does not wait until the tasks run.
  converge_config {}
  # Swarm adds a digest to the image, which would be a change in every plan.
  lifecycle {
    ignore_changes = [task_spec]
  }
}
