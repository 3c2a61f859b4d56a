import {
  to = workload_nomad_node_pool.edge
  id = "edge"
}
