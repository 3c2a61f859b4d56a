resource "workload_docker_container" "it" {
  name    = "${var.name}-job"
  image   = "${var.registry}/lab/web:1"
  mode    = "job"
  command = ["true"]
}
