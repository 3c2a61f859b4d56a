# Laid over `nomad agent -dev`. The docker driver finds the lab's engine through DOCKER_HOST.

log_level            = "INFO"
disable_update_check = true

consul {
  auto_advertise   = false
  server_auto_join = false
  client_auto_join = false
}

server {
  # A stall of a busy machine must not cost the node all its allocations.
  heartbeat_grace = "10m"
}

client {
  # Far more than the machine has, so that parallel tests never queue for room.
  cpu_total_compute = 200000
  memory_total_mb   = 262144

  # Swarm hands out ports from 30000 up, and neither asks whether one is free.
  max_dynamic_port = 29999

  cni_path = "/usr/lib/cni"

  # A nearly full disk would otherwise cost stopped allocations their logs at once.
  gc_disk_usage_threshold  = 100
  gc_inode_usage_threshold = 100
  gc_max_allocs            = 1000

  options = {
    # These would probe cloud metadata addresses and services that are not here.
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
  }
}

plugin "docker" {
  config {
    infra_image = "127.0.0.1:5000/lab/pause:1"

    volumes {
      enabled = true
    }

    # The engine is shared with the Docker and Swarm tests.
    gc {
      image = false
      dangling_containers {
        enabled = false
      }
    }
  }
}
