terraform {
  required_version = ">= 1.11" # For write-only attributes.

  required_providers {
    workload = { source = "terraform.local/local/workload" }
  }
}
