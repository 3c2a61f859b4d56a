variable "api_key" {
  type      = string
  ephemeral = true
}

resource "workload_nomad_variable" "web" {
  name      = "nomad/jobs/web"
  namespace = "shop"
  items     = { currency = "EUR" }

  secret_items_wo         = { api_key = var.api_key }
  secret_items_wo_version = "1"
}
