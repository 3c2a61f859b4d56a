# NAME, or NAME@NAMESPACE
terraform import workload_nomad_job.web web@shop

# The ID is split at its last "@", so a job named "a@b" is given with its namespace
terraform import workload_nomad_job.web a@b@default
