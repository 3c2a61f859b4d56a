resource "workload_nomad_jobspec" "it" {
  variables        = { image = "${var.registry}/lab/web:1" }
  secret_variables = { password = "not-a-real-password" }
  purge_on_destroy = true

  jobspec = <<-EOT
    variable "image" { type = string }
    variable "password" { type = string }

    job "${var.name}-spec" {
      group "web" {
        update { min_healthy_time = "1s" }
        task "server" {
          driver = "docker"
          config { image = var.image }
          env { PASSWORD = var.password }
        }
      }
    }
  EOT
}
