import {
  to = workload_docker_secret.db_password
  id = "db_password"
}
