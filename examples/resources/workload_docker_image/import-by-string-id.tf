import {
  to = workload_docker_image.app
  id = "shop/app:dev"
}
