resource "workload_nomad_node_pool" "it" {
  name        = var.name
  description = "Nodes with a public address"
}
