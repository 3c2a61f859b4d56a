# A blog on a Swarm: a proxy on every node, the application, and its database.
#
#   terraform apply -var data_node="$(docker info --format '{{.Name}}')"

resource "workload_docker_network" "internal" {
  name   = "${var.stack}_internal"
  driver = "overlay"
}

resource "workload_docker_volume" "database" {
  name = "${var.stack}_database"
}

resource "workload_docker_volume" "site" {
  name = "${var.stack}_site"
}

resource "workload_docker_secret" "database_password" {
  name            = "${var.stack}_database_password"
  data_wo         = var.database_password
  data_wo_version = var.database_password_version
}

resource "workload_docker_service" "database" {
  name      = "database"
  namespace = var.stack
  image     = var.images.database
  env = {
    MARIADB_DATABASE             = "blog"
    MARIADB_USER                 = "blog"
    MARIADB_PASSWORD_FILE        = "/run/secrets/password"
    MARIADB_RANDOM_ROOT_PASSWORD = "yes"
  }

  network {
    name = workload_docker_network.internal.name
  }
  mount {
    source = workload_docker_volume.database.name
    target = "/var/lib/mysql"
  }
  # A volume is local to its node.
  constraint {
    attribute = "node.hostname"
    value     = var.data_node
  }
  resources {
    memory = "512MiB"
  }
  swarm {
    endpoint_mode = "dnsrr"
    secret {
      name   = workload_docker_secret.database_password.name
      target = "password"
    }
  }
}

resource "workload_docker_service" "app" {
  name      = "app"
  namespace = var.stack
  image     = var.images.app
  env = {
    # In a namespace, a service answers to its bare name.
    WORDPRESS_DB_HOST          = workload_docker_service.database.name
    WORDPRESS_DB_NAME          = "blog"
    WORDPRESS_DB_USER          = "blog"
    WORDPRESS_DB_PASSWORD_FILE = "/run/secrets/password"
  }

  network {
    name = workload_docker_network.internal.name
  }
  mount {
    source = workload_docker_volume.site.name
    target = "/var/www/html"
  }
  constraint {
    attribute = "node.hostname"
    value     = var.data_node
  }
  health {
    tcp          = true
    port         = 80
    interval     = "2s"
    start_period = "1m"
  }
  swarm {
    secret {
      name   = workload_docker_secret.database_password.name
      target = "password"
    }
  }
}

resource "workload_docker_service" "proxy" {
  name      = "proxy"
  namespace = var.stack
  image     = var.images.proxy
  mode      = "global"

  # The host mode keeps each client's own address.
  port {
    name      = "http"
    container = 80
    host      = var.port
    mode      = "host"
  }
  network {
    name = workload_docker_network.internal.name
  }
  # Editing the file makes a new config, rolls the proxy and removes the old one.
  file {
    path    = "/etc/nginx/conf.d/default.conf"
    content = <<-EOT
      server {
        listen 80;
        location / {
          proxy_pass http://${workload_docker_service.app.name};
          proxy_set_header Host $http_host;
          proxy_set_header X-Forwarded-For $remote_addr;
        }
      }
    EOT
  }
}

output "addresses" {
  value = workload_docker_service.proxy.endpoints["http"]
}
