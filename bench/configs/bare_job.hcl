job "bare" {
  update {
    min_healthy_time = "1s"
  }
  group "web" {
    network {
      port "http" {
        to = 80
      }
    }
    task "web" {
      driver = "docker"
      config {
        image = %q
        ports = ["http"]
      }
    }
  }
}
