# NAME, or NAME@NAMESPACE
terraform import workload_nomad_jobspec.web web@shop
