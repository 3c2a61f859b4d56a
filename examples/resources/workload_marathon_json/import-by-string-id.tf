import {
  to = workload_marathon_json.web
  id = "web@shop/eu"
}
