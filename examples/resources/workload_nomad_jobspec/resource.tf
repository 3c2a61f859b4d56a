variable "database_password" {
  type      = string
  sensitive = true
}

resource "workload_nomad_jobspec" "web" {
  namespace        = "shop"
  variables        = { image = "nginx:1.27", datacenters = ["eu-1", "eu-2"] }
  secret_variables = { password = var.database_password }

  # Usually file("${path.module}/web.nomad.hcl"), with base_dir = path.module.
  jobspec = <<-EOT
    variable "image" { type = string }
    variable "datacenters" { type = list(string) }
    variable "password" { type = string }

    job "web" {
      datacenters = var.datacenters
      group "web" {
        task "server" {
          driver = "docker"
          config { image = var.image }
          env { DATABASE_PASSWORD = var.password }
        }
      }
    }
  EOT
}
