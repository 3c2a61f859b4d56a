import {
  to = workload_docker_secret.db_password
  identity = {
    name = "db_password"
  }
}
