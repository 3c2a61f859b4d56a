terraform import workload_docker_image.app shop/app:dev

# Or the ID of an image that has one tag
terraform import workload_docker_image.app 4f66ad9a0b2e
