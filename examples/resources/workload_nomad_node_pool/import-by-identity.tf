import {
  to = workload_nomad_node_pool.edge
  identity = {
    name = "edge"
  }
}
