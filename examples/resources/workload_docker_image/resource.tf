resource "workload_docker_image" "app" {
  name = "shop/app:dev"

  build {
    context = "${path.module}/app"
    args    = { VERSION = "1.4" }
  }
}

resource "workload_docker_container" "app" {
  name  = "app"
  image = workload_docker_image.app.image_id
}
