# NAME
terraform import workload_nomad_acl_policy.web web
