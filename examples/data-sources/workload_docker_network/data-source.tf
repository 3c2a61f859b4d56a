data "workload_docker_network" "bridge" {
  name = "bridge"
}

output "gateway" {
  value = data.workload_docker_network.bridge.gateways[0]
}
