variable "stack" {
  description = "The stack's name, which every object's name starts with."
  type        = string
  default     = "blog"
}

variable "port" {
  description = "The port that the proxy takes on every node, or 0 for any."
  type        = number
  default     = 8080
}

variable "database_password" {
  description = "The database's password. It is in no plan and no state."
  type        = string
  sensitive   = true
  ephemeral   = true
}

variable "database_password_version" {
  description = "Raise it to hand the services a new password, after changing it in the database."
  type        = number
  default     = 1
}

variable "data_node" {
  description = "The host name of the node that holds the volumes, which is the manager that Terraform talks to."
  type        = string
}

variable "images" {
  type = object({ proxy = string, app = string, database = string })
  default = {
    proxy    = "nginx:1.27"
    app      = "wordpress:6-apache"
    database = "mariadb:11"
  }
}
