variable "stack" {
  description = "The namespace, and the prefix of the networks and volumes."
  type        = string
  default     = "home"
}

variable "port" {
  description = "The host port that the proxy listens on. 0 picks a free one."
  type        = number
  default     = 8080
}

variable "database_password" {
  type      = string
  sensitive = true
}

variable "images" {
  type = object({ proxy = string, app = string, database = string })
  default = {
    proxy    = "nginx:1.27"
    app      = "nextcloud:30"
    database = "postgres:17"
  }
}

variable "database_check" {
  description = "A command that succeeds once the database accepts connections."
  type        = list(string)
  default     = ["pg_isready", "--host=127.0.0.1", "--username=cloud"]
}
