import {
  to = workload_nomad_namespace.shop
  identity = {
    name = "shop"
  }
}
