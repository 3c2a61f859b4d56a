import {
  to = workload_marathon_app.web
  id = "web@shop/eu"
}
