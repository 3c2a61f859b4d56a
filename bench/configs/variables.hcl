terraform {
  required_providers {
    %s = { source = %q }
  }
}

variable "name" { default = %q }
variable "image" { default = %q }
variable "size" { default = %d }
variable "edition" { default = "one" }
