terraform {
  required_providers {
    workload = { source = "terraform.local/local/workload" }
  }
}

variable "nomad_token" {
  type      = string
  sensitive = true
}

# Optional, as is each block in it. A local Docker needs none.
provider "workload" {
  docker {
    host = "unix:///var/run/docker.sock"
  }
  nomad {
    address = "https://nomad.example.com:4646"
    token   = var.nomad_token
  }
  marathon {
    url = "https://marathon.example.com"
  }
}
