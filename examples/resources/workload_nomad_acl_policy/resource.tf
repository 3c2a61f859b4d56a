resource "workload_nomad_acl_policy" "web" {
  name  = "web"
  rules = <<-EOT
    namespace "shop" {
      variables {
        path "shared/*" { capabilities = ["read"] }
      }
    }
  EOT

  job {
    namespace = "shop"
    name      = "web"
  }
}
