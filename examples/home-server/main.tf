# Nextcloud on one machine: a proxy, the application and its database.
#
#   terraform apply    # asks for database_password

resource "workload_docker_network" "front" {
  name = "${var.stack}_front"
}

# Only the app and the database are here, and it has no route out.
resource "workload_docker_network" "back" {
  name     = "${var.stack}_back"
  internal = true
}

resource "workload_docker_volume" "data" {
  for_each = toset(["database", "app"])

  name = "${var.stack}_${each.key}"
  # Destroy leaves the data. Import the volumes to take it up again.
  keep_on_destroy = true
}

resource "workload_docker_container" "database" {
  name       = "database"
  namespace  = var.stack
  image      = var.images.database
  env        = { POSTGRES_DB = "cloud", POSTGRES_USER = "cloud" }
  secret_env = { POSTGRES_PASSWORD = var.database_password }

  network {
    name = workload_docker_network.back.name
  }
  mount {
    source = workload_docker_volume.data["database"].name
    target = "/var/lib/postgresql/data"
  }
  health {
    command      = var.database_check
    interval     = "2s"
    start_period = "1m"
  }
  resources {
    memory = "512MiB"
  }
  stop {
    timeout = "1m"
  }
  docker {
    shm_size = "128MiB"
  }
}

resource "workload_docker_container" "app" {
  name      = "app"
  namespace = var.stack
  image     = var.images.app
  env = {
    # The reference also makes the app wait until the database is healthy.
    POSTGRES_HOST = workload_docker_container.database.name
    POSTGRES_DB   = "cloud"
    POSTGRES_USER = "cloud"
  }
  secret_env = { POSTGRES_PASSWORD = var.database_password }

  network {
    name = workload_docker_network.front.name
  }
  network {
    name = workload_docker_network.back.name
  }
  mount {
    source = workload_docker_volume.data["app"].name
    target = "/var/www/html"
  }
  health {
    http         = "/"
    port         = 80
    interval     = "2s"
    start_period = "5m"
  }
  resources {
    memory = "1GiB"
  }
}

resource "workload_docker_container" "proxy" {
  name      = "proxy"
  namespace = var.stack
  image     = var.images.proxy

  port {
    name      = "http"
    container = 80
    host      = var.port
  }
  network {
    name = workload_docker_network.front.name
  }
  # Editing proxy.conf shows in the plan, and swaps the container.
  file {
    path   = "/etc/nginx/conf.d/default.conf"
    source = "${path.module}/proxy.conf"
  }
  logging {
    driver = "local"
  }

  depends_on = [workload_docker_container.app]
}

output "url" {
  value = one([for address in workload_docker_container.proxy.endpoints["http"] : "http://${address}"])
}
