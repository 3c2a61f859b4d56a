resource "workload_nomad_namespace" "it" {
  name = var.name
  meta = { owner = "sales" }

  capabilities {
    disabled_task_drivers = ["raw_exec"]
  }
}
