resource "workload_nomad_acl_policy" "it" {
  name  = var.name
  rules = "namespace \"default\" { policy = \"read\" }"

  job {
    namespace = "default"
    name      = "web"
  }
}
