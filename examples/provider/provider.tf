terraform {
  required_providers {
    workload = { source = "terraform.local/local/workload" }
  }
}

variable "registry_token" {
  type      = string
  sensitive = true
}

variable "nomad_token" {
  type      = string
  sensitive = true
}

# Optional, as is each block in it. A local Docker needs none.
provider "workload" {
  docker {
    host = "ssh://deploy@docker.example.com"

    # Only for a registry that `docker login` has not covered.
    registry {
      address  = "ghcr.io"
      username = "deploy"
      password = var.registry_token
    }
  }
  nomad {
    address = "https://nomad.example.com:4646"
    token   = var.nomad_token
  }
  marathon {
    url = "https://marathon.example.com"
  }
}
