variable "name" {
  description = "The name of the container, its network and its volume."
  type        = string
  default     = "shop"
}

variable "image" {
  type    = string
  default = "nginx:1.27"
}

variable "api_key" {
  type      = string
  sensitive = true
}
