data "workload_nomad_variable" "database" {
  name      = "shared/database"
  namespace = "shop"
}
