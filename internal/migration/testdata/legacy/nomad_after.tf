resource "workload_nomad_namespace" "shop" {
  name        = var.name
  description = "edition ${var.edition}"
}

resource "workload_nomad_variable" "web" {
  name         = "nomad/jobs/web"
  namespace    = workload_nomad_namespace.shop.name
  items        = { edition = var.edition }
  secret_items = { password = var.password }
}

resource "workload_nomad_jobspec" "web" {
  jobspec                     = file("web.nomad.hcl")
  namespace                   = workload_nomad_namespace.shop.name
  variables                   = { name = var.name, image = "${var.registry}/lab/web:1", edition = var.edition }
  secret_variables            = { password = var.password }
  secret_variables_wo         = { token = "${var.password}-token" }
  secret_variables_wo_version = 1
  triggers                    = { release = "1" }
  purge_on_destroy            = true
}

resource "workload_nomad_jobspec" "nightly" {
  jobspec          = file("nightly.json")
  namespace        = workload_nomad_namespace.shop.name
  purge_on_destroy = true
}
