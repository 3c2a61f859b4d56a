# The count is 0 to save time: a jobspec's plan reads no allocation.
# It does ask such a job for its deployment, which a running one is spared.
resource "workload_nomad_jobspec" "web" {
  count   = var.size
  wait    = false
  jobspec = <<-END
    job "${var.name}-${count.index}" {
      meta = { team = "shop" }
      group "web" {
        count = 0
        network {
          port "http" { to = 80 }
        }
        task "web" {
          driver = "docker"
          env    = { MODE = "${var.edition}", INDEX = "${count.index}" }
          config {
            image = "${var.image}"
            ports = ["http"]
          }
          resources { memory = 64 }
        }
      }
    }
  END
}
