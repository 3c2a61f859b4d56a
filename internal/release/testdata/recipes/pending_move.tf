moved {
  from = workload_docker_container.it
  to   = workload_nomad_job.it
}

# The target exits, so the move stays pending.
resource "workload_nomad_job" "it" {
  name    = "${var.name}-move"
  image   = "${var.registry}/lab/web:1"
  command = ["false"]

  restart {
    condition = "never"
  }
  rollout {
    min_healthy_time = "30s"
  }
}
