resource "workload_docker_config" "site" {
  name = "site"
  data = "server { listen 80; return 204; }"
}

resource "workload_docker_service" "proxy" {
  name  = "proxy"
  image = "nginx:1.27"

  swarm {
    config {
      name   = workload_docker_config.site.name
      target = "/etc/nginx/conf.d/default.conf"
    }
  }
}
