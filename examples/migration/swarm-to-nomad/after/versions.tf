terraform {
  required_providers {
    workload = { source = "terraform.local/local/workload" }
  }
}
