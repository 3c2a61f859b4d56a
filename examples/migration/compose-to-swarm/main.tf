terraform {
  required_providers {
    workload = { source = "terraform.local/local/workload" }
  }
}

variable "api_password" {
  description = "API_PASSWORD, which the Compose file takes from the environment."
  type        = string
  sensitive   = true
}

resource "workload_docker_network" "shop_default" {
  name   = "shop_default"
  driver = "overlay"
}

resource "workload_docker_service" "shop_api" {
  name      = "api"
  namespace = "shop"
  image     = "nginx:1.27-alpine"

  secret_env = {
    PASSWORD = var.api_password
  }

  health {
    command      = ["wget", "-qO/dev/null", "http://127.0.0.1/"]
    interval     = "2s"
    timeout      = "30s"
    start_period = "1m"
  }

  mount {
    target = "/data"
    source = "shop_data"
  }

  network {
    name = workload_docker_network.shop_default.name
  }

  stop {
    timeout = "2s"
  }
}

resource "workload_docker_service" "shop_web" {
  name      = "web"
  namespace = "shop"
  image     = "nginx:1.27-alpine"
  replicas  = 2

  env = {
    MODE = "production"
  }

  secret_env = {
    API_URL = "http://shop:${var.api_password}@api/"
  }

  port {
    container = 80
    mode      = "host"
  }

  health {
    command      = ["wget", "-qO/dev/null", "http://127.0.0.1/"]
    interval     = "2s"
    timeout      = "30s"
    start_period = "1m"
  }

  network {
    name = workload_docker_network.shop_default.name
  }

  resources {
    memory = "64MiB"
  }

  stop {
    timeout = "2s"
  }

  depends_on = [workload_docker_service.shop_api]
}
