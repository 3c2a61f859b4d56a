# PATH, or PATH@NAMESPACE
terraform import workload_nomad_variable.web nomad/jobs/web@shop
