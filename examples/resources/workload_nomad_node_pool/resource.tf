resource "workload_nomad_node_pool" "edge" {
  name        = "edge"
  description = "Nodes with a public address"
}
