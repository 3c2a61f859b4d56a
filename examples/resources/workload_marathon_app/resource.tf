resource "workload_marathon_app" "web" {
  name      = "web"
  namespace = "shop/eu"
  image     = "nginx:1.27"
  replicas  = 3
  env       = { MODE = "prod" }

  port {
    name      = "http"
    container = 80
  }
  resources {
    cpus   = 0.25
    memory = "128MiB"
  }
  health {
    http = "/"
  }
  rollout {
    parallelism = 1
  }
}

output "addresses" {
  value = workload_marathon_app.web.endpoints["http"]
}

# A database that keeps its data on the agent.
resource "workload_marathon_app" "cache" {
  name      = "cache"
  namespace = "shop/eu"
  image     = "redis:7"

  port {
    name      = "redis"
    container = 6379
  }
  mount {
    type   = "persistent"
    source = "data"
    target = "/data"
  }
  marathon {
    service_ports = { redis = 10379 }

    persistent_volume {
      name = "data"
      size = "1GiB"
    }
    port_labels {
      port   = "redis"
      labels = { VIP_0 = "/cache:6379" }
    }
  }
}

# A bare command, on the agent's network.
resource "workload_marathon_app" "files" {
  name  = "files"
  shell = "python3 -m http.server $PORT0"

  constraint {
    attribute = "hostname"
    operator  = "unique"
  }
  marathon {
    port {
      name = "http"
    }
    health_check {
      protocol = "MESOS_HTTP"
      path     = "/"
    }
  }
}
