# NAME
terraform import workload_nomad_namespace.shop shop
