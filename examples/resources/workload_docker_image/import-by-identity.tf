import {
  to = workload_docker_image.app
  identity = {
    name = "shop/app:dev"
  }
}
