data "workload_image" "nginx" {
  name = "nginx:1.27"
}

# The job is updated whenever the tag moves.
resource "workload_nomad_job" "web" {
  name  = "web"
  image = data.workload_image.nginx.reference
}
