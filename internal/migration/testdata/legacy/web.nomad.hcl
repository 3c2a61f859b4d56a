variable "name" { type = string }
variable "image" { type = string }
variable "edition" { type = string }
variable "password" { type = string }
variable "token" { type = string }

job "web" {
  group "web" {
    update {
      min_healthy_time = "1s"
    }
    task "web" {
      driver      = "docker"
      kill_signal = "SIGKILL"
      config {
        image = var.image
      }
      env {
        OWNER    = var.name
        EDITION  = var.edition
        PASSWORD = var.password
        TOKEN    = var.token
      }
      resources {
        cpu    = 20
        memory = 32
      }
    }
  }
}
