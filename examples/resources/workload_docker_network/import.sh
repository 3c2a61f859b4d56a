terraform import workload_docker_network.backend backend

# Or the network's ID
terraform import workload_docker_network.backend 7d86d31b1478
