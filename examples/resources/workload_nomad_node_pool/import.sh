# NAME
terraform import workload_nomad_node_pool.edge edge
