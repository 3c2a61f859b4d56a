variable "name" { type = string }
variable "registry" { type = string }

variable "password" {
  default   = "hunter2-secret"
  sensitive = true
}

# The first edit after the move.
variable "edition" { default = "1" }
