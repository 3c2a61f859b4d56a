resource "workload_nomad_job" "web" {
  name      = "web"
  namespace = "shop" # must exist already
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
  restart {
    attempts = 3
    delay    = "5s"
  }
  constraint {
    attribute = "$${attr.kernel.name}"
    value     = "linux"
  }

  nomad {
    datacenters = ["eu-*"]
    service {
      name     = "web"
      provider = "nomad"
      port     = "http"
      tags     = ["public"]
    }
    template {
      destination = "secrets/env"
      env         = true
      content     = "API_KEY={{ with nomadVar \"nomad/jobs/web\" }}{{ .api_key }}{{ end }}"
    }
  }
}

output "addresses" {
  value = workload_nomad_job.web.endpoints["http"]
}

# A command on the node, every night.
resource "workload_nomad_job" "report" {
  name    = "report"
  mode    = "job"
  command = ["/usr/bin/df", "-h"]

  nomad {
    driver = "exec"
    schedule {
      cron      = ["0 3 * * *"]
      time_zone = "Europe/Oslo"
    }
  }
}
