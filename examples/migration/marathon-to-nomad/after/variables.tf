variable "name" {
  description = "The workload's name."
  type        = string
  default     = "web"
}

variable "image" {
  description = "Any image that serves HTTP on port 80, and has wget or curl."
  type        = string
  default     = "nginx:1.27"
}
