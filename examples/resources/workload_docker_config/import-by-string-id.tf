import {
  to = workload_docker_config.site
  id = "site"
}
