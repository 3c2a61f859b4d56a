resource "workload_nomad_namespace" "shop" {
  name        = "shop"
  description = "The web shop"
  meta        = { owner = "sales" }

  capabilities {
    disabled_task_drivers = ["raw_exec"]
  }
}
