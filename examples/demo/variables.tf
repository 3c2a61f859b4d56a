variable "image" {
  description = "Any image that serves HTTP on port 80. `make demo` builds one from ./hello."
  type        = string
  default     = "nginx:1.27"
}

variable "namespace" {
  description = "A prefix on Docker, a stack on Swarm, a namespace on Nomad, a group on Marathon."
  type        = string
  default     = "demo"
}
