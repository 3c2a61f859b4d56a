import {
  to = workload_docker_config.site
  identity = {
    name = "site"
  }
}
