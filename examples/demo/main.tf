# `make demo` applies this once for each orchestrator. The same body also works as
# workload_docker_service, workload_nomad_job and workload_marathon_app.
resource "workload_docker_container" "hello" {
  name      = "hello"
  namespace = var.namespace
  image     = var.image
  env       = { GREETING = "Hello" }

  port {
    name      = "http"
    container = 80
    # mode = "host" # on Swarm only: publish on the node, not through the ingress mesh
  }

  resources {
    cpus   = 0.1
    memory = "64MiB"
  }
}

# The orchestrator picks the host port. This lists each "host:port" that answers.
output "addresses" {
  value = workload_docker_container.hello.endpoints["http"]
}
