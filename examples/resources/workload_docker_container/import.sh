# NAME, or NAME@NAMESPACE
terraform import workload_docker_container.web web@shop

# Or the container's ID
terraform import workload_docker_container.web 4f66ad9a0b2e
