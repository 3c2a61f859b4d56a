# NAME, or NAME@NAMESPACE
terraform import workload_docker_service.web web@shop

# Or the service's ID
terraform import workload_docker_service.web 9mnpnzenvg8p8tdbtq4wvbkcz
