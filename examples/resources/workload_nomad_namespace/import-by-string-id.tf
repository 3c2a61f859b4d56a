import {
  to = workload_nomad_namespace.shop
  id = "shop"
}
