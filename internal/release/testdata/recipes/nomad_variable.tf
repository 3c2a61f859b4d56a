resource "workload_nomad_variable" "it" {
  name  = "shop/${var.name}"
  items = { currency = "EUR" }

  secret_items_wo         = { key = "not-a-real-key" }
  secret_items_wo_version = "1"
}
