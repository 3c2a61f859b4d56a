variable "db_password" {
  type      = string
  ephemeral = true
}

resource "workload_docker_secret" "db_password" {
  name            = "db_password"
  data_wo         = var.db_password
  data_wo_version = 1 # Raise it to rotate.
}

resource "workload_docker_service" "db" {
  name  = "db"
  image = "postgres:17"
  env   = { POSTGRES_PASSWORD_FILE = "/run/secrets/db_password" }

  swarm {
    secret {
      name = workload_docker_secret.db_password.name
    }
  }
}
