import {
  for_each = { for i in flatten([for from in range(0, var.size, 100) : range(from, from + 100)]) : i => i }
  to       = workload_marathon_app.web[each.value]
  id       = "${var.name}-${each.value}"
}
