terraform {
  required_providers {
    workload = { source = "terraform.local/local/workload" }
    # Needed until the move has been applied.
    docker = { source = "kreuzwerker/docker" }
  }
}
